package io.dueloop.task;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.TaskThreads;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

@OnEachKind
class CancellationTest extends LoopFixture {
  CancellationTest(TaskThreads threads) {
    super(threads);
  }

  @Test
  void aCancelThatComesWithTheResultIsNotDropped() {
    Promise<String> promise = new Promise<>(loop);
    Task<String> task = Async.spawn(loop, () -> Async.waitFor(promise, ofSeconds(10)));
    loop.callLater(
        ofSeconds(1),
        () -> {
          promise.complete("value");
          task.cancel();
        });
    loop.runUntilIdle();
    assertThat(task.isCancelled()).isTrue();
  }

  @Test
  void aTimeoutIsSeenAfterTheChildsCleanUp() throws Exception {
    inTask(
        () -> {
          Task<?> child =
              Async.spawn(
                  () -> {
                    try {
                      Async.sleep(ofSeconds(10));
                    } finally {
                      Async.sleep(ofSeconds(1));
                      note("cleaned");
                    }
                  });
          assertThatThrownBy(() -> Async.waitFor(child, ofSeconds(1)))
              .isInstanceOf(TimeoutException.class);
          note("timed out");
        });
    assertThat(log).containsExactly("cleaned@2000", "timed out@2000");
  }

  @Test
  void aTimeoutInAChildFailsTheGroup() {
    assertThatThrownBy(
            () ->
                inTask(
                    () ->
                        TaskGroup.run(
                            group ->
                                group.spawn(
                                    () ->
                                        Async.timeout(
                                            ofSeconds(1), () -> Async.sleep(ofHours(1)))))))
        .isInstanceOf(TaskGroupException.class)
        .hasMessageStartingWith("1 failure in a task group: java.util.concurrent.TimeoutException")
        .cause()
        .isInstanceOf(TimeoutException.class)
        .isNotInstanceOf(CancellationException.class);
  }

  @Test
  void anOuterGroupsFailureSurvivesCatchingTheInnerOnes() {
    Action<Exception> nested =
        () ->
            TaskGroup.run(
                outer -> {
                  outer.spawn(() -> failAfterASecond("outer"));
                  try {
                    TaskGroup.run(inner -> inner.spawn(() -> failAfterASecond("inner")));
                  } catch (TaskGroupException e) {
                    note(e.getCause().getMessage());
                  }
                  Async.sleep(ofHours(1));
                });
    assertThatThrownBy(() -> inTask(nested)).cause().hasMessage("outer");
    note("end");
    assertThat(log).containsExactly("inner@1000", "end@1000");
  }

  private static void failAfterASecond(String message) throws IOException {
    Async.sleep(ofSeconds(1));
    throw new IOException(message);
  }

  @Test
  void cancellingAGroupEndsItQuietly() throws Exception {
    inTask(
        () -> {
          TaskGroup.run(
              group -> {
                group.spawn(() -> Async.sleep(ofHours(1)));
                group.spawn(
                    () -> {
                      Async.sleep(ofSeconds(1));
                      group.cancel();
                    });
                Async.sleep(ofHours(1));
              });
          Async.sleep(ofSeconds(1));
          note(Task.current().cancelling());
        });
    assertThat(log).containsExactly("0@2000");
  }

  @Test
  void anUncancellableBlockFinishesAndItsOwnTimeoutStillWorks() {
    Task<?> task =
        Async.spawn(
            loop,
            () -> {
              Async.uncancellable(
                  () -> {
                    Async.sleep(ofSeconds(2));
                    Async.timeoutOrElse(
                        ofSeconds(1), () -> Async.sleep(ofHours(1)), noting("late"));
                  });
              Async.sleep(ofHours(1));
            });
    loop.callLater(ofSeconds(1), task::cancel);
    task.onDone(() -> note(task.isCancelled()));
    loop.runUntilIdle();
    assertThat(log).containsExactly("late@3000", "true@3000");
  }

  @Test
  void aCancelThatIsHeldBackCountsAndCanBeWithdrawn() throws Exception {
    inTask(
        () -> {
          Task<?> self = Task.current();
          Async.uncancellable(
              () -> {
                self.cancel();
                note(self.cancelling());
                note(self.uncancel());
              });
          Async.sleep(ofSeconds(1));
          note("not cancelled");
        });
    assertThat(log).containsExactly("1@0", "0@0", "not cancelled@1000");
  }

  @Test
  void aTaskThatAwaitsItselfGetsAnError() {
    assertThatThrownBy(() -> inTask(() -> Task.current().await()))
        .hasMessageContaining("awaits itself");
  }

  @Test
  void cancellingACycleOfTasksEndsThemAndIsReported() {
    List<Task<?>> tasks = new ArrayList<>();
    tasks.add(Async.spawn(loop, () -> tasks.get(1).await()));
    tasks.add(Async.spawn(loop, () -> Async.gather(List.of(tasks.get(0)))));
    loop.callSoon(tasks.get(0)::cancel); // Before the loop is idle, and breaks the cycle itself.
    loop.runUntilIdle();
    assertThat(tasks).allMatch(Task::isCancelled);
    assertThat(takeFailures())
        .singleElement()
        .matches(failure -> failure.message().contains("cycle"));
  }

  @Test
  void aCancellationPassesDownAVeryLongChain() {
    Awaitable<Object> bottom = new Promise<>(loop);
    Awaitable<Object> top = bottom;
    for (int i = threads == TaskThreads.PLATFORM ? 500 : 30_000; i > 0; i--) {
      top = Async.spawn(loop, (Body<Object, Exception>) top::await);
    }
    loop.runUntilIdle();
    top.cancel();
    loop.runUntilIdle();
    assertThat(List.of(top, bottom)).allMatch(Awaitable::isCancelled);
  }

  @Test
  void inDebugModeATaskThatDiesOfAnothersCancellationIsReported() {
    loop.setDebug(true);
    Promise<String> shared = new Promise<>(loop);
    Task<String> first = Async.spawn(loop, "first", shared::await);
    Async.spawn(loop, "bystander", shared::await);
    loop.callSoon(first::cancel);
    loop.runUntilIdle();
    assertThat(takeFailures())
        .singleElement()
        .matches(failure -> failure.message().contains("'bystander'"));
  }
}
