package io.dueloop.task;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.dueloop.LoopFailure;
import io.dueloop.TaskThreads;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

@OnEachKind
class AwaitCycleTest extends LoopFixture {
  private final List<Task<?>> tasks = new ArrayList<>();
  private final int many = threads == TaskThreads.PLATFORM ? 200 : 5_000;

  AwaitCycleTest(TaskThreads threads) {
    super(threads);
  }

  private void spawn(Action<Exception> body) {
    tasks.add(Async.spawn(loop, "t" + tasks.size(), body));
  }

  private void awaitTask(int index) throws Exception {
    tasks.get(index).await();
  }

  /** Runs the loop until all tasks have ended. Returns the one error that was ever reported. */
  private Throwable reported() {
    loop.runUntilIdle();
    assertThat(tasks).allMatch(Task::isDone);
    List<LoopFailure> failures = takeFailures();
    assertThat(failures).hasSize(1);
    assertThat(failures.get(0).message()).contains("cycle");
    return failures.get(0).error();
  }

  @Test
  void twoTasksThatAwaitEachOtherAreReportedOnceAndFail() {
    spawn(() -> awaitTask(1));
    spawn(() -> awaitTask(0));
    assertThat(reported())
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll("'t0' waits for task 't1'", "'t1' waits for", ".awaitTask(")
        .isSameAs(tasks.get(0).exceptionNow());
  }

  @Test
  void aCycleThatClosesLaterIsBrokenBeforeTheLoopWaits() {
    spawn(() -> awaitTask(1));
    spawn(() -> Async.gather(List.of(tasks.get(2).shield().shield(), new Promise<>(loop))));
    spawn(
        () -> {
          Async.sleep(ofSeconds(1));
          assertThatIllegalStateException().isThrownBy(() -> awaitTask(0));
          note("told");
          Task.current().cancel();
        });
    loop.callLater(ofSeconds(2), noting("later"));
    assertThat(reported()).hasMessageContainingAll("'t0'", "'t1'", "'t2'");
    assertThat(log).containsExactly("told@1000", "later@2000");
  }

  @Test
  void aTaskMayNotAwaitItsOwnShield() {
    spawn(() -> Task.current().shield().await());
    assertThat(reported()).hasMessageContaining("shielded");
  }

  @Test
  void aChildMayNotAwaitTheTaskThatWaitsForItsGroup() {
    spawn(
        () ->
            TaskGroup.run(
                group ->
                    group.spawn(
                        () -> {
                          Async.sleep(ofSeconds(1));
                          group.spawn("late", () -> awaitTask(0));
                        })));
    Throwable error = reported();
    assertThat(error).hasMessageContainingAll("'t0'", "'late'");
    assertThat(tasks.get(0).exceptionNow()).hasCause(error);
  }

  @Test
  void aWaitWithALimitIsInNoCycle() {
    spawn(() -> Async.waitUntil(ReturnWhen.ALL_COMPLETED, List.of(tasks.get(1)), ofSeconds(1)));
    spawn(() -> awaitTask(0));
    loop.runUntilIdle();
    assertThat(tasks).allMatch(Task::isDone);
    assertThat(takeFailures()).isEmpty();
  }

  /** A task's plan: after the delay, it waits in one of five ways for some other tasks. */
  private record Plan(int delay, int way, List<Integer> others) {
    boolean canEndAfter(Set<Integer> ended) {
      return (way < 2 && !others.isEmpty())
          ? others.stream().anyMatch(ended::contains)
          : ended.containsAll(others);
    }
  }

  private void follow(Plan plan) throws Exception {
    Async.sleep(ofMillis(plan.delay));
    List<Task<?>> parts = plan.others.stream().<Task<?>>map(tasks::get).toList();
    switch (parts.isEmpty() ? 2 : plan.way) {
      case 0 -> Async.waitUntil(ReturnWhen.FIRST_COMPLETED, parts);
      case 1 -> note(Async.asCompleted(parts).iterator().next());
      case 2 -> Async.gather(parts.stream().map(Awaitable::shield).toList());
      case 3 -> Async.waitUntil(ReturnWhen.ALL_COMPLETED, parts);
      default ->
          TaskGroup.run(group -> parts.forEach(part -> group.spawn(() -> part.shield().await())));
    }
  }

  @Test
  void randomWaitsAllEndAndAreReportedExactlyIfAModelIsStuck() {
    for (int seed = 0; seed < 300; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      List<Plan> plans = new ArrayList<>();
      tasks.clear();
      for (int i = 0; i < 6; i++) {
        List<Integer> others = random.ints(random.nextInt(3), 0, 6).boxed().toList();
        Plan plan = new Plan(random.nextInt(5), random.nextInt(5), others);
        plans.add(plan);
        spawn(() -> follow(plan));
      }
      Set<Integer> ended = new HashSet<>();
      for (int i = 0; i < 6 * 6; i++) {
        if (plans.get(i % 6).canEndAfter(ended)) {
          ended.add(i % 6);
        }
      }
      loop.runUntilIdle();
      assertThat(tasks).as("seed %d", seed).allMatch(Task::isDone);
      assertThat(takeFailures().isEmpty()).as("seed %d", seed).isEqualTo(ended.size() == 6);
      Awaitable.allSettled(tasks);
    }
  }

  @Test
  void aLongCycleWithTasksOutsideItHasOneShortReport() {
    for (int i = 0; i < many; i++) {
      int next = i + 1 < many ? i + 1 : many / 2;
      spawn(() -> awaitTask(next));
    }
    assertThat(reported()).hasMessageContaining("and " + (many / 2 - 10) + " more tasks");
  }

  @Test
  void eachOfSeveralCyclesIsReported() {
    for (int i = 0; i < 6; i++) {
      int partner = i ^ 1;
      spawn(() -> awaitTask(partner));
    }
    loop.runUntilIdle();
    assertThat(tasks).allMatch(Task::isDone);
    assertThat(takeFailures()).hasSize(3);
  }

  @Test
  void aGathersFailureThatTravelsRoundACycleIsReported() {
    IOException error = new IOException("boom");
    Promise<Object> failing = new Promise<>(loop);
    spawn(() -> Async.gather(List.of(tasks.get(1), failing)));
    spawn(() -> awaitTask(0));
    loop.callSoon(() -> failing.fail(error));
    loop.runUntilIdle();
    loop.close();
    assertThat(takeFailures()).extracting(LoopFailure::error).containsExactly(error);
  }

  @Test
  void aChainThatGrowsAtEachIdleMomentCostsOneStepForEachTask() {
    Promise<Object> bottom = new Promise<>(loop);
    spawn(bottom::await);
    for (int i = 0; i < many; i++) {
      int previous = i;
      spawn(() -> awaitTask(previous));
      loop.runFor(ofMillis(1));
    }
    assertThat(LoopTasks.of(loop).cycles.steps).isBetween(1L, (long) many);
    bottom.complete("value");
    loop.runUntilIdle();
    assertThat(tasks).allMatch(Task::isDone);
  }
}
