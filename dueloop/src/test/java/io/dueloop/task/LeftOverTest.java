package io.dueloop.task;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.LoopFailure;
import io.dueloop.TaskThreads;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.sync.AsyncStream;
import io.dueloop.sync.Select;
import io.dueloop.testing.LogCapture;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Results that their caller does not get. */
@OnEachKind
class LeftOverTest extends LoopFixture {
  private final Semaphore begun = new Semaphore(0);
  private final Semaphore mayReturn = new Semaphore(0);

  LeftOverTest(TaskThreads threads) {
    super(threads);
  }

  private final class Resource implements AutoCloseable {
    final List<String> closes = new CopyOnWriteArrayList<>();

    @Override
    public void close() {
      closes.add(
          (loop.inLoop() ? "on the loop" : "off the loop")
              + (Thread.currentThread().isInterrupted() ? ", interrupted" : ""));
    }

    void assertClosedOffTheLoop() {
      Threads.waitUntil(() -> !closes.isEmpty());
      assertThat(closes).containsExactly("off the loop");
    }
  }

  @Test
  void aRaceClosesEachLeftOverOnceAndNeverItsWinner() throws Exception {
    Resource winner = new Resource();
    Resource spare = new Resource();
    List<Body<Object, RuntimeException>> runners =
        List.of(() -> winner, () -> spare, () -> winner, () -> "text", () -> spare);
    inTask(() -> assertThat(Async.<Object>race(runners)).isSameAs(winner));
    assertThat(winner.closes).isEmpty();
    assertThat(spare.closes).containsExactly("on the loop");
  }

  @Test
  void aRaceWithAConsumerClosesNothing() throws Exception {
    Resource spare = new Resource();
    List<Object> late = new ArrayList<>();
    inTask(() -> Async.<Object>race(List.of(() -> "first", () -> spare), late::add));
    assertThat(late).containsExactly(spare);
    assertThat(spare.closes).isEmpty();
  }

  @Test
  void aCloseThatFailsIsReportedAndSparesNoOther() throws Exception {
    Error failure = new AssertionError("close");
    AutoCloseable broken =
        () -> {
          throw failure;
        };
    Resource spare = new Resource();
    inTask(() -> Async.<Object>race(List.of(() -> "first", () -> broken, () -> spare)));
    loop.runUntilIdle();
    assertThat(takeFailures()).extracting(LoopFailure::error).containsExactly(failure);
    assertThat(spare.closes).hasSize(1);
  }

  @Test
  void aRaceLeavesNothingOpenInWhicheverIterationItIsCancelled() {
    for (int iterations = 0; iterations < 8; iterations++) {
      List<Resource> opened = new ArrayList<>();
      Body<Resource, RuntimeException> open =
          () -> {
            opened.add(new Resource());
            return opened.get(opened.size() - 1);
          };
      Task<?> task = Async.spawn(loop, () -> Async.race(List.of(open, open)).close());
      for (int i = 0; i < iterations; i++) {
        loop.runOnce();
      }
      task.cancel();
      loop.runUntilIdle();
      assertThat(opened).allMatch(resource -> resource.closes.size() == 1);
    }
  }

  @Test
  void aRaceOfTakesLosesNoItem() throws Exception {
    List<Function<AsyncQueue<String>, Body<String, Exception>>> ways =
        List.of(
            queue -> queue::take,
            queue -> new Select<String>().onTake(queue, item -> item)::await,
            queue -> {
              AsyncStream<String> stream =
                  AsyncStream.generate(
                      emit -> {
                        while (true) {
                          emit.accept(queue.take());
                        }
                      });
              return () -> Objects.requireNonNull(stream.next());
            });
    for (var way : ways) {
      for (int delay = 0; delay < 2; delay++) {
        AsyncQueue<String> left = new AsyncQueue<>();
        AsyncQueue<String> right = new AsyncQueue<>();
        List<Body<String, Exception>> takes = List.of(way.apply(left), way.apply(right));
        loop.callLater(
            ofMillis(delay),
            () -> {
              left.offer("a");
              right.offer("b");
            });
        inTask(
            () -> {
              assertThat(Async.race(takes)).isEqualTo("a");
              assertThat(Async.timeout(ofMillis(9), () -> Async.race(takes))).isEqualTo("b");
            });
      }
    }
  }

  @Test
  void waitForReturnsAResourceThatCameJustBeforeItsLimit() throws Exception {
    Resource resource = new Resource();
    inTask(
        () -> {
          Promise<Object> opened = new Promise<>(loop);
          loop.callLater(ofMillis(5), () -> opened.complete(resource));
          assertThat(Async.waitFor(opened, ofMillis(5))).isSameAs(resource);
          assertThat(Task.current().cancelling()).isZero();

          Promise<Object> plain = new Promise<>(loop);
          loop.callLater(ofMillis(5), () -> plain.complete("kept"));
          assertThatThrownBy(() -> Async.waitFor(plain, ofMillis(5)))
              .isInstanceOf(TimeoutException.class);
          assertThat(plain.resultNow()).isEqualTo("kept");
        });
    assertThat(resource.closes).isEmpty();
  }

  /** Like a JDBC connect, it goes on after an interrupt. */
  private <T> Body<T, RuntimeException> slowly(T result) {
    return () -> {
      begun.release();
      mayReturn.acquireUninterruptibly();
      return result;
    };
  }

  private void cancelOnceBegun(Action<?> caller) {
    Task<?> task = Async.spawn(loop, caller);
    loop.runOnce();
    begun.acquireUninterruptibly();
    task.cancel();
    loop.runUntilIdle();
    assertThat(task.isCancelled()).isTrue();
  }

  @Test
  void aResultThatComesAfterItsCallWasCancelledIsClosedOffTheLoop() {
    Resource resource = new Resource();
    cancelOnceBegun(() -> Async.toThread(slowly(resource)));
    mayReturn.release();
    resource.assertClosedOffTheLoop();
  }

  @Test
  void soIsOneThatComesAfterTheLoopHasClosed() {
    Resource resource = new Resource();
    Async.spawn(loop, () -> Async.toThread(slowly(resource)));
    loop.runOnce();
    begun.acquireUninterruptibly();
    loop.close();
    mayReturn.release();
    resource.assertClosedOffTheLoop();
  }

  @Test
  void aResultIsReturnedOrClosedInWhicheverIterationItsCallIsCancelled() throws Exception {
    for (int iterations = 0; iterations < 4; iterations++) {
      Resource resource = new Resource();
      List<Runnable> jobs = new ArrayList<>();
      Task<Resource> task = Async.spawn(loop, () -> Async.toThread(jobs::add, () -> resource));
      loop.runOnce();
      Threads.inBackground(
              () -> {
                jobs.get(0).run();
                return true;
              })
          .get();
      for (int i = 0; i < iterations; i++) {
        loop.runOnce();
      }
      boolean cancelled = task.cancel();
      loop.runUntilIdle();
      assertThat(resource.closes).isEqualTo(cancelled ? List.of("off the loop") : List.of());
    }
  }

  @Test
  void aSharedResultGoesToTheConsumerAndStaysOpen() throws Exception {
    Resource shared = new Resource();
    CompletableFuture<Resource> late = new CompletableFuture<>();
    cancelOnceBegun(() -> Async.toThread(slowly(shared), late::complete));
    mayReturn.release();
    assertThat(late.get()).isSameAs(shared);
    assertThat(shared.closes).isEmpty();
  }

  @Test
  void aLateCloseThatFailsIsLoggedOnceTheLoopHasClosed() {
    AutoCloseable broken =
        () -> {
          throw new IOException("close");
        };
    cancelOnceBegun(() -> Async.toThread(slowly(broken)));
    loop.close();
    try (LogCapture logged = new LogCapture("Could not dispose")) {
      mayReturn.release();
      Threads.waitUntil(() -> logged.messages.toString().contains("Could not dispose"));
    }
  }
}
