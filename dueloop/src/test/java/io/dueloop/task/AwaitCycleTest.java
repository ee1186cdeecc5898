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
import java.util.List;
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
