package io.dueloop.task;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.TaskThreads;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** What awaitables do that no recorded trace shows. */
@OnEachKind
class AwaitableTest extends LoopFixture {
  private final Promise<String> first = new Promise<>(loop);
  private final Promise<String> second = new Promise<>(loop);
  private final IOException error = new IOException("first");

  AwaitableTest(TaskThreads threads) {
    super(threads);
  }

  @Test
  void aDoneCallbackCanBeCancelledUntilItRuns() {
    Handle listening = first.onDone(noting("listening"));
    Handle queued = first.onDone(noting("queued"));
    Handle kept = first.onDone(noting("kept"));
    Handle neverDue = second.onDone(noting("never due"));
    assertThat(listening.cancel()).isTrue();
    first.complete("value");
    assertThat(queued.cancel()).isTrue();
    assertThat(queued.cancel()).isFalse();
    loop.runUntilIdle();
    assertThat(kept.cancel()).isFalse();
    assertThat(neverDue.isCancelled()).isFalse();
    loop.close();
    assertThat(List.of(listening, queued, kept, neverDue))
        .extracting(Handle::isCancelled)
        .containsExactly(true, true, false, true);
    assertThat(log).containsExactly("kept@0");
  }

  @Test
  void aGatherKeepsLaterFailuresAsSuppressed() {
    IOException later = new IOException("later");
    Promise<String> same = new Promise<>(loop);
    Awaitable<List<String>> all = Awaitable.all(List.of(first, second, same));
    first.fail(error);
    second.fail(later);
    same.fail(error);
    loop.runUntilIdle();
    assertThat(all.exceptionNow()).isSameAs(error);
    assertThat(error.getSuppressed()).containsExactly(later);
  }

  @Test
  void failuresThatWereHandedOverAreNotReported() {
    Awaitable<List<Promise<String>>> settled = Awaitable.allSettled(List.of(first));
    first.fail(error);
    second.fail(error);
    loop.runUntilIdle();
    assertThat(settled.resultNow()).containsExactly(first);
    assertThatIllegalStateException().isThrownBy(second::resultNow).withCause(error);
    loop.close();
    assertThat(takeFailures()).isEmpty();
  }

  @Test
  void aFailureThatNobodyCanAwaitAnyMoreIsReportedWhileTheLoopIsOpen() {
    EventLoop real = realLoop();
    new Promise<String>(real).fail(error);
    Threads.waitUntil(
        () -> {
          System.gc();
          Async.spawn(real, () -> {});
          real.runUntilIdle();
          takeFailures().forEach(failure -> note(failure.error().getMessage()));
          return !log.isEmpty();
        });
    assertThat(log).containsExactly("first@0");
  }

  @Test
  void anExportedFutureGetsTheOutcomeWhileTheLoopIsOpen() {
    CompletableFuture<String> value = first.toCompletableFuture();
    CompletableFuture<String> failure = second.toCompletableFuture();
    first.complete("value");
    second.fail(error);
    loop.runUntilIdle();
    assertThat(value.cancel(true)).isFalse();
    assertThat(value).isCompletedWithValue("value");
    assertThatThrownBy(() -> failure.getNow("pending")).hasCause(error);
    assertThat(first.toCompletableFuture()).isCompletedWithValue("value");
  }

  @Test
  void noWayOfWaitingForAnExportedFutureBlocksItsLoop() throws Exception {
    inTask(
        () -> {
          CompletableFuture<String> future = first.toCompletableFuture();
          assertThatIllegalStateException().isThrownBy(future::get);
          assertThatIllegalStateException().isThrownBy(() -> future.get(1, TimeUnit.SECONDS));
          assertThatThrownBy(() -> future.get(0, TimeUnit.SECONDS))
              .isInstanceOf(TimeoutException.class);
          assertThat(future.cancel(true)).isTrue();
        });
    loop.runUntilIdle();
    assertThat(first.isCancelled()).isTrue();
  }

  @Test
  void waitingWithNoLimitEndsWithTheFirstPart() throws Exception {
    loop.callLater(ofMillis(5), () -> second.complete("value"));
    inTask(() -> note(Async.waitUntil(ReturnWhen.FIRST_COMPLETED, List.of(first, second))));
    assertThat(log).containsExactly("[a promise (done)]@5");
  }

  @Test
  void aGroupsExceptionPrintsEveryFailure() {
    IOException later = new IOException("later");
    first.fail(error);
    second.fail(later);
    assertThatThrownBy(
            () ->
                inTask(
                    () ->
                        TaskGroup.run(
                            group -> {
                              group.spawn(first::await);
                              group.spawn(second::await);
                            })))
        .hasCause(error)
        .hasSuppressedException(later);
  }

  @Test
  void asCompletedGivesAPartTwoIterationsAfterItEndedOrWasHandedIn() throws Exception {
    inTask(
        () -> {
          Promise<String> early = new Promise<>(loop);
          Promise<String> late = new Promise<>(loop);
          early.complete("early");
          for (Promise<String> part : Async.asCompleted(List.of(early, late))) {
            log.add(part.resultNow());
            late.complete("late");
            loop.callSoon(() -> log.add("callback"));
          }
        });
    assertThat(log).startsWith("early", "callback", "late");
    log.clear();
    inTask(
        () -> {
          Promise<String> done = new Promise<>(loop);
          done.complete("done");
          loop.callSoon(() -> loop.callSoon(() -> log.add("second iteration")));
          log.add(Async.asCompleted(List.of(done)).iterator().next().resultNow());
        });
    assertThat(log).endsWith("second iteration", "done");
  }
}
