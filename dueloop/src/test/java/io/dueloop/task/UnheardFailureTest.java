package io.dueloop.task;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.LoopFailure;
import io.dueloop.TaskThreads;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import io.dueloop.testing.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Failures that have no caller to go to. */
@OnEachKind
class UnheardFailureTest extends LoopFixture {
  private final IOException error = new IOException("boom");

  UnheardFailureTest(TaskThreads threads) {
    super(threads);
  }

  private void sleepInAResourceThatFailsToClose() throws IOException {
    try (Closeable resource =
        () -> {
          throw error;
        }) {
      Async.sleep(ofHours(1));
    }
  }

  private void assertReportedOnce() {
    loop.close();
    assertThat(takeFailures()).extracting(LoopFailure::error).containsExactly(error);
  }

  @Test
  void aResourceThatFailsToCloseInACancelledTaskIsReported() {
    Task<?> task = Async.spawn(loop, this::sleepInAResourceThatFailsToClose);
    loop.callLater(ofSeconds(1), task::cancel);
    loop.runUntilIdle();
    assertThat(task.isCancelled()).isTrue();
    assertReportedOnce();
  }

  @Test
  void soIsOneThatTheClosingLoopCancelled() {
    Async.spawn(loop, this::sleepInAResourceThatFailsToClose);
    loop.runOnce();
    assertReportedOnce();
  }

  @Test
  void soIsOneBehindAFallback() throws Exception {
    inTask(
        () -> Async.timeoutOrElse(ofSeconds(1), this::sleepInAResourceThatFailsToClose, () -> {}));
    assertReportedOnce();
  }

  @Test
  void soIsOneInAGroupThatCancelledItself() throws Exception {
    inTask(
        () ->
            TaskGroup.run(
                group -> {
                  group.spawn(group::cancel);
                  sleepInAResourceThatFailsToClose();
                }));
    assertReportedOnce();
  }

  @Test
  void soIsOneOnAnErrorThatSeveralTasksShare() {
    Promise<String> part = new Promise<>(loop);
    Awaitable<?> gather = Awaitable.all(List.of(part));
    Async.spawn(
        loop,
        () -> {
          try (Closeable resource =
              () -> {
                throw error;
              }) {
            gather.await();
          }
        });
    Async.spawn(loop, () -> gather.await());
    loop.callSoon(part::cancel);
    loop.runUntilIdle();
    assertReportedOnce();
  }

  private CompletableFuture<Object> submitAFailure() {
    return Async.submit(
        loop,
        (Body<Object, IOException>)
            () -> {
              throw error;
            });
  }

  @Test
  void aSubmittedFailureThatNobodyLookedAtIsReported() {
    CompletableFuture<?> future = submitAFailure();
    assertThatThrownBy(() -> future.get(1, NANOSECONDS)).isInstanceOf(TimeoutException.class);
    loop.runUntilIdle();
    assertThat(future.isDone()).isTrue();
    assertReportedOnce();
  }

  @Test
  void aSubmittedFailureThatSomebodyLookedAtIsNot() throws Exception {
    List<Function<CompletableFuture<Object>, Object>> chains =
        List.of(
            future -> future.exceptionally(thrown -> 1),
            future -> future.thenApply(value -> 1),
            future -> future.minimalCompletionStage(),
            future -> new CompletableFuture<>().thenCombine(future, (a, b) -> 1));
    chains.forEach(chain -> assertThat(chain.apply(submitAFailure())).isNotNull());
    CompletableFuture<?> all = CompletableFuture.allOf(submitAFailure());
    List<CompletableFuture<Object>> failed =
        Stream.generate(this::submitAFailure).limit(8).toList();
    loop.runUntilIdle();
    Threads.inBackground(
            () -> {
              for (int i = 0; i < chains.size(); i++) {
                assertThat(chains.get(i).apply(failed.get(i))).isNotNull();
              }
              assertThatThrownBy(failed.get(4)::get).hasCause(error);
              assertThatThrownBy(failed.get(5)::join).hasCause(error);
              assertThatThrownBy(() -> failed.get(6).getNow(1)).hasCause(error);
              return assertThat(((ExportedFuture<?>) failed.get(7)).exceptionNow()).isSameAs(error);
            })
        .get();
    assertThatThrownBy(all::join).hasCause(error);
    loop.close();
    assertThat(takeFailures()).isEmpty();
  }

  @Test
  void aTaskThatDiesOfASharedFuturesCancellationIsReportedWithTheCure() {
    CompletableFuture<String> shared = new CompletableFuture<>();
    Async.spawn(
        loop, () -> Async.timeoutOrElse(ofSeconds(1), () -> Async.await(shared), () -> "late"));
    Task<String> second = Async.spawn(loop, "second", () -> Async.await(shared));
    Async.spawn(loop, "third", () -> Async.gather(List.of(Awaitable.from(shared.copy()))));
    loop.runUntilIdle();
    assertThat(second.isCancelled()).isTrue();
    assertThat(takeFailures())
        .extracting(LoopFailure::message)
        .satisfiesExactlyInAnyOrder(
            message -> assertThat(message).contains("'second'", "future.copy()"),
            message -> assertThat(message).contains("'third'", "future.copy()"));
  }

  @Test
  void aFutureThatItsOwnerCancelsEndsItsTaskQuietly() {
    CompletableFuture<String> future = new CompletableFuture<>();
    Task<String> task = Async.spawn(loop, () -> Async.await(future));
    loop.callSoon(() -> future.cancel(true));
    loop.runUntilIdle();
    assertThat(task.isCancelled()).isTrue();
    assertThat(takeFailures()).isEmpty();
  }

  @Test
  void inVirtualTimeAnUnawaitedFailureWaitsForTheCloseWhateverTheCollectorDoes() {
    Task<?> task =
        Async.spawn(
            loop,
            (Action<IOException>)
                () -> {
                  throw error;
                });
    loop.runUntilIdle();
    Reference<?> outcome = new WeakReference<>(task.state.failure());
    task = null;
    Threads.assertCollected(outcome);
    for (int i = 0; i < 10; i++) {
      Threads.block(1);
      Async.run(loop, Async::yieldNow);
    }
    assertThat(takeFailures()).isEmpty();
    assertReportedOnce();
  }

  @Test
  void aStageThatDependsOnTheLoopRefusesToBlockIt() throws Exception {
    inTask(
        () -> {
          CompletableFuture<Integer> sum =
              Async.submit(loop, () -> 1).thenApply(n -> n + 1).thenApplyAsync(n -> n + 1);
          assertThatIllegalStateException()
              .isThrownBy(sum::get)
              .withMessageContaining("Async.await");
          assertThatIllegalStateException().isThrownBy(sum::join);
          assertThat(Async.await(sum)).isEqualTo(3);
        });
  }
}
