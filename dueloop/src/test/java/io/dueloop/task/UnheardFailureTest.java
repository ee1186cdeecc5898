package io.dueloop.task;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.TaskThreads;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import io.dueloop.testing.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.SocketException;
import java.nio.channels.ClosedByInterruptException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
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

  @Test
  void aStageThatFailsAsItsTaskIsCancelledIsReportedAndOneThatGoesOnIsNot() {
    CompletableFuture<String> racing = new CompletableFuture<>();
    CompletableFuture<String> lasting = new CompletableFuture<>();
    Task<?> first = Async.spawn(loop, () -> Async.await(racing));
    Task<?> second = Async.spawn(loop, () -> Async.await(lasting.minimalCompletionStage()));
    loop.runOnce();
    racing.completeExceptionally(error);
    first.cancel();
    second.cancel();
    loop.runUntilIdle();
    lasting.completeExceptionally(new IOException("for others"));
    loop.runUntilIdle();
    assertThat(List.of(first, second)).allMatch(Task::isCancelled);
    assertReportedOnce();
  }

  @Test
  void aStageIsCancelledBeforeItsTaskLearnsOfTheTimeOut() throws Exception {
    CompletableFuture<String> stage = new CompletableFuture<>();
    inTask(
        () ->
            Async.timeoutOrElse(
                ofSeconds(1), () -> note(Async.await(stage)), () -> note(stage.isCancelled())));
    assertThat(log).containsExactly("true@1000");
  }

  @Test
  void aStageThatFailsAfterItWasGivenUpIsNotReported() throws Exception {
    CompletableFuture<String> stage = new CompletableFuture<>();
    inTask(
        () -> {
          Awaitable.from(stage).cancel();
          stage.completeExceptionally(error);
          Async.sleep(ofSeconds(1));
        });
    loop.close();
    assertThat(takeFailures()).isEmpty();
  }

  @Test
  void aLateFailureOfAGathersPartIsReportedOnEitherClock() {
    for (EventLoop each : List.of(loop, realLoop())) {
      Promise<String> first = new Promise<>(each);
      Promise<String> late = new Promise<>(each);
      each.callSoon(() -> first.fail(new IOException("first")));
      Async.run(
          each,
          () -> {
            assertThatThrownBy(() -> Async.gather(List.of(first, late))).hasMessage("first");
            late.fail(error);
          });
      each.close();
      assertThat(takeFailures()).extracting(LoopFailure::error).containsExactly(error);
    }
  }

  @Test
  void eachReportNamesATaskItsLoopAndTheCure() throws Exception {
    inTask(
        () -> {
          Promise<String> part = new Promise<>(loop);
          part.fail(error);
          Awaitable.all(List.of(part));
          new Promise<>(loop).fail(error);
          Awaitable.from(CompletableFuture.failedFuture(error));
          Async.spawn("main", part::await);
          Async.sleep(ofSeconds(1));
        });
    loop.close();
    assertThat(takeFailures())
        .extracting(LoopFailure::message)
        .hasSize(4)
        .allSatisfy(text -> assertThat(text).contains("task 'main'", "await it", loop.toString()));
  }

  @Test
  void aCallFromAnotherLoopsTaskNamesThatTaskAndBothLoops() {
    EventLoop other = realLoop();
    Task<?> task = Async.spawn(other, () -> loop.callSoon(() -> {}));
    other.runUntilIdle();
    assertThat(task.exceptionNow())
        .hasMessageContainingAll("task 'task-1' of " + other, loop.toString(), "loop.execute");
  }

  /** Cancels a task in {@code toThread}, whose call then ends as given. */
  private void abandonACall(Action<Exception> ending) throws Exception {
    List<Runnable> calls = new ArrayList<>();
    Task<?> task = Async.spawn(loop, () -> Async.toThread(calls::add, ending));
    loop.runOnce();
    Threads.inBackground(Executors.callable(calls.get(0))).get();
    task.cancel();
    loop.runUntilIdle();
    assertThat(task.isCancelled()).isTrue();
  }

  @Test
  void aCallThatFailsAsItsTaskIsCancelledIsReported() throws Exception {
    abandonACall(
        () -> {
          throw error;
        });
    assertReportedOnce();
  }

  @Test
  void soIsOneThatFailsAfterItsInterrupt() throws Exception {
    CountDownLatch begun = new CountDownLatch(1);
    List<Future<?>> calls = new ArrayList<>();
    Executor background = call -> calls.add(Threads.inBackground(Executors.callable(call)));
    Action<Exception> blocking =
        () -> {
          begun.countDown();
          assertThatThrownBy(new CountDownLatch(1)::await).isInstanceOf(InterruptedException.class);
          throw error;
        };
    Task<?> task = Async.spawn(loop, () -> Async.toThread(background, blocking));
    loop.runOnce();
    begun.await();
    task.cancel();
    loop.runUntilIdle();
    calls.get(0).get();
    loop.runUntilIdle();
    assertReportedOnce();
  }

  @Test
  void anAbandonedCallThatOnlySaysItWasStoppedIsNot() throws Exception {
    for (Exception stopped :
        List.of(
            new InterruptedException(),
            new IllegalStateException(new InterruptedIOException()),
            new ClosedByInterruptException(),
            new SocketException("Socket closed"))) {
      abandonACall(
          () -> {
            throw stopped;
          });
    }
    loop.close();
    assertThat(takeFailures()).isEmpty();
  }
}
