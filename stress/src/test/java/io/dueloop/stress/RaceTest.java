package io.dueloop.stress;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.LoopObserver;
import io.dueloop.Poller;
import io.dueloop.Stall;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jetbrains.lincheck.Lincheck;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Lincheck runs each race many times, and switches threads at other places each time. It fails on
 * an exception, and on a thread that can never go on. It assumes that all threads see writes in one
 * order.
 */
@Tag("slow")
@Timeout(3600)
class RaceTest {
  private static final int INTERLEAVINGS = Integer.getInteger("interleavings", 100);
  private static final CompletableFuture<Boolean> ALL_DONE = new CompletableFuture<>();

  /**
   * A poller with a channel that is never ready, and nothing native that Lincheck could not see.
   */
  private static final class SilentPoller implements Poller {
    private boolean woken;

    @Override
    public Registration register(SelectableChannel channel, int ops, IntConsumer onReady) {
      throw new UnsupportedOperationException();
    }

    @Override
    public int channels() {
      return 1;
    }

    @Override
    public synchronized boolean poll(long timeoutNanos) throws IOException {
      try {
        while (timeoutNanos > 0 && !woken) {
          wait();
        }
      } catch (InterruptedException e) {
        throw new IOException(e);
      }
      woken = false;
      return false;
    }

    @Override
    public synchronized void wakeUp() {
      woken = true;
      notifyAll();
    }

    @Override
    public void close() {}
  }

  @BeforeAll
  static void prepare() {
    holdTheWatchdog();
    // Lincheck takes a run of 30 s for a hang, and counts the instrumenting of each new class.
    Lincheck.runConcurrentTest(1, RaceTest::newLoop);
  }

  /** The watchdog would make runs differ, so it waits in an observer meanwhile. */
  private static void holdTheWatchdog() {
    CompletableFuture<Boolean> held = new CompletableFuture<>();
    LoopObserver holder =
        new LoopObserver() {
          @Override
          public void stallStarted(Stall stall) {
            held.complete(true);
            ALL_DONE.join();
          }
        };
    try (EventLoop loop =
        EventLoop.builder().observer(holder).stallThreshold(ofMillis(10)).build()) {
      loop.callSoon(held::join);
      loop.runOnce();
    }
  }

  @AfterAll
  static void releaseTheWatchdog() {
    ALL_DONE.complete(true);
  }

  private static EventLoop newLoop() {
    return EventLoop.builder()
        .name("racing")
        .exceptionHandler(failure -> {})
        .poller(loop -> new SilentPoller())
        .build();
  }

  private static void check(Consumer<EventLoop> race) {
    ByteBuffer tried = ByteBuffer.allocateDirect(Integer.BYTES); // Lincheck rolls the heap back.
    Lincheck.runConcurrentTest(
        INTERLEAVINGS,
        () -> {
          tried.putInt(0, tried.getInt(0) + 1);
          race.accept(newLoop());
        });
    assertThat(tried.getInt(0))
        .as("interleavings tried, which are few if Lincheck sees no place to switch")
        .isGreaterThan(50);
  }

  private static void together(Runnable... sides) {
    Thread[] threads = new Thread[sides.length];
    for (int i = 0; i < sides.length; i++) {
      threads[i] = new Thread(sides[i]);
      threads[i].start();
    }
    for (Thread thread : threads) {
      join(thread);
    }
  }

  private static void join(Thread thread) {
    try {
      thread.join();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** AssertJ's own code would be so many more places to switch at. */
  private static void require(boolean holds) {
    if (!holds) {
      throw new AssertionError();
    }
  }

  @Test
  void handOffsOfSeveralThreadsEachRunOnceInTheirThreadsOrder() {
    check(
        loop -> {
          StringBuilder first = new StringBuilder();
          StringBuilder second = new StringBuilder();
          together(
              () -> {
                loop.execute(() -> first.append('a'));
                loop.execute(() -> first.append('b'));
              },
              () -> loop.execute(() -> second.append('c')),
              loop::runOnce);
          loop.runOnce();
          require((first + " " + second).equals("ab c"));
        });
  }

  @Test
  void aHandOffWakesALoopThatIsGoingToSleep() {
    check(loop -> together(loop::runForever, () -> loop.execute(loop::stop)));
  }

  @Test
  void aStopWakesALoopThatIsGoingToSleep() {
    check(loop -> together(loop::runForever, loop::stop));
  }

  @Test
  void anExecuteThatRacesACloseThrowsOrRuns() {
    check(
        loop -> {
          int[] ranAndRefused = {0, 0};
          together(
              loop::close,
              () -> {
                try {
                  loop.execute(() -> ranAndRefused[0]++);
                } catch (RejectedExecutionException closed) {
                  ranAndRefused[1]++;
                }
              });
          require(ranAndRefused[0] + ranAndRefused[1] == 1);
        });
  }

  @Test
  void aCancelThatRacesTheRunWinsOrLoses() {
    check(
        loop -> {
          int[] ranAndCancelled = {0, 0};
          Handle[] handle = new Handle[1];
          Thread canceller = new Thread(() -> ranAndCancelled[1] = handle[0].cancel() ? 1 : 0);
          // It lives only around the run, so that the switches fall there.
          loop.execute(canceller::start);
          handle[0] = loop.callSoonThreadsafe(() -> ranAndCancelled[0]++);
          loop.execute(() -> join(canceller));
          loop.runOnce();
          require(ranAndCancelled[0] + ranAndCancelled[1] == 1);
          require(handle[0].isCancelled() == (ranAndCancelled[1] == 1));
        });
  }
}
