package io.dueloop.task;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

@OnEachKind
class OtherThreadsTest extends LoopFixture {
  OtherThreadsTest(TaskThreads threads) {
    super(threads);
  }

  @Test
  void virtualTimeStandsStillDuringToThread() throws Exception {
    inTask(
        () ->
            note(
                Async.timeout(
                    ofSeconds(100),
                    () ->
                        Async.toThread(
                            () -> {
                              Threads.block(50);
                              return loop.inLoop();
                            }))));
    assertThat(log).containsExactly("false@0");
  }

  @Test
  void toThreadThrowsTheOriginalException() {
    IOException original = new IOException();
    assertThatThrownBy(
            () ->
                inTask(
                    () ->
                        Async.toThread(
                            () -> {
                              throw original;
                            })))
        .isSameAs(original);
  }

  @Test
  void closingInterruptsAnOffloadedJobAndCancelsItsFuture() throws Exception {
    CountDownLatch begun = new CountDownLatch(1);
    CompletableFuture<Throwable> ended = new CompletableFuture<>();
    CompletableFuture<?> future =
        Async.submit(
            loop.start(),
            () ->
                Async.toThread(
                    () -> {
                      begun.countDown();
                      ended.complete(catchThrowable(() -> Thread.sleep(60_000)));
                    }));
    begun.await();
    assertThat(loop.close(ofSeconds(5))).isTrue();
    assertThat(future).isCancelled();
    assertThat(ended.get()).isInstanceOf(InterruptedException.class);
  }

  @Test
  void cancellingASubmittedFutureCancelsItsTask() throws Exception {
    CountDownLatch begun = new CountDownLatch(1);
    CompletableFuture<Throwable> ended = new CompletableFuture<>();
    CompletableFuture<?> future =
        Async.submit(
            loop.start(),
            () -> {
              begun.countDown();
              ended.complete(catchThrowable(() -> Async.sleep(Timeout.NEVER)));
            });
    begun.await();
    future.cancel(true);
    assertThat(ended.get()).isInstanceOf(CancelledError.class);
  }

  @Test
  void aStageIsAwaitedUnwrappedAndCancelledWithItsTask() throws Exception {
    CompletableFuture<String> never = new CompletableFuture<>();
    inTask(
        () -> {
          assertThat(Async.await(CompletableFuture.supplyAsync(() -> "value"))).isEqualTo("value");
          assertThatThrownBy(
                  () ->
                      Async.await(
                          CompletableFuture.failedFuture(new IOException()).thenApply(x -> x)))
              .isInstanceOf(IOException.class);
          assertThat(Async.timeoutOrElse(ofSeconds(1), () -> Async.await(never), () -> "late"))
              .isEqualTo("late");
        });
    loop.runUntilIdle();
    assertThat(never).isCancelled();
  }

  @Test
  void anExportedFutureRefusesToBlockItsLoopAndIsCancelledByClose() throws Exception {
    CompletableFuture<Object> future = new Promise<>(loop).toCompletableFuture();
    inTask(() -> assertThatThrownBy(future::join).hasMessageContaining("Async.await"));
    loop.close();
    assertThat(future).isCancelled();
  }

  @Test
  void anInterruptCancelsMainAndWaitsForItsCleanUp() {
    Thread caller = Thread.currentThread();
    assertThatThrownBy(
            () ->
                inTask(
                    () -> {
                      try {
                        caller.interrupt();
                        Async.sleep(Timeout.NEVER);
                      } finally {
                        Async.sleep(ofSeconds(1));
                        note("cleaned");
                      }
                    }))
        .isInstanceOf(CancelledError.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(log).containsExactly("cleaned@1000");
  }

  @Test
  void sigtermCancelsMainAndWaitsForItsCleanUp() throws Exception {
    try (ChildJvm child = new ChildJvm("", List.of(), Terminated.class, threads)) {
      child.awaitOutput("ready");
      child.signal("TERM");
      assertThat(child.finish(143).lines()).containsExactly("ready", "cleaned");
    }
  }

  static final class Terminated {
    public static void main(String[] args) {
      Async.run(
          EventLoop.builder().taskThreads(TaskThreads.valueOf(args[0])).build(),
          () -> {
            try {
              System.out.println("ready");
              Async.sleep(Timeout.NEVER);
            } finally {
              Async.sleep(ofMillis(100));
              System.out.println("cleaned");
            }
          });
    }
  }

  @Test
  void aTaskKeepsItsLoopAfterItHasClosedAnother() throws Exception {
    EventLoop other = realLoop();
    other.execute(() -> note(EventLoop.current() == other));
    inTask(
        () -> {
          other.close();
          note(EventLoop.current() == loop);
        });
    assertThat(log).containsExactly("true@0", "true@0");
  }

  @Test
  void toThreadRefusesALoopAndEndsIfTheExecutorsOwnerCancelsIt() {
    for (Executor other : List.of(realLoop(), realLoop().asScheduledExecutor())) {
      assertThatThrownBy(() -> inTask(() -> Async.toThread(other, () -> 1)))
          .hasMessageContaining("Async.submit");
    }
    Executor dropping = job -> ((Future<?>) job).cancel(false);
    assertThatThrownBy(() -> inTask(() -> Async.toThread(dropping, () -> 1)))
        .isInstanceOf(CancelledError.class);
  }
}
