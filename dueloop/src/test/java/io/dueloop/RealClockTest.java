package io.dueloop;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Timers on the machine's clock, with and without a channel, which changes how the loop waits. */
class RealClockTest extends LoopFixture {
  private final List<AutoCloseable> sinks = new ArrayList<>();

  private EventLoop watching(boolean withChannel, EventLoop.Builder builder) throws IOException {
    EventLoop real = build(builder);
    if (withChannel) {
      Pipe pipe = Pipe.open();
      sinks.add(pipe.sink());
      real.addReader(pipe.source().configureBlocking(false), () -> {});
    }
    return real;
  }

  @AfterEach
  void closeSinks() throws Exception {
    for (AutoCloseable sink : sinks) {
      sink.close();
    }
  }

  @ParameterizedTest
  @CsvSource({"false, 0", "true, 0", "true, 200000"})
  void aTimerIsNeverEarly(boolean withChannel, long spinNanos) throws IOException {
    EventLoop real =
        watching(withChannel, EventLoop.builder().spinBeforeDeadline(Duration.ofNanos(spinNanos)));
    List<Long> waits = new ArrayList<>();
    chain(real, waits);
    real.runForever();
    assertThat(waits).hasSize(500).allMatch(wait -> wait >= 1_500_000);
  }

  private static void chain(EventLoop real, List<Long> waits) {
    long start = System.nanoTime();
    real.callLater(
        Duration.ofNanos(1_500_000),
        () -> {
          waits.add(System.nanoTime() - start);
          if (waits.size() < 500) {
            chain(real, waits);
          } else {
            real.stop();
          }
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aShortTimerAmongHugeOnesTakesAFewIterations(boolean withChannel) throws IOException {
    EventLoop real = watching(withChannel, EventLoop.builder());
    real.callLater(Duration.ofNanos(Long.MAX_VALUE), noting("never"));
    real.callLater(Duration.ofNanos(900_000), real::stop);
    real.runForever();
    assertThat(real.stats().iterations()).isBetween(1L, 3L);
    assertThat(log).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("slow")
  void anIdleLoopSleepsAndEveryHandOffWakesIt(boolean withChannel) throws Exception {
    EventLoop real = watching(withChannel, EventLoop.builder());
    real.callLater(Duration.ofDays(100 * 365), noting("never"));
    real.start();
    Threads.waitUntil(() -> real.stats().idleTime().toMillis() >= 50);
    assertThat(real.stats().iterations()).isEqualTo(1);
    for (int i = 0; i < 100_000; i++) {
      CountDownLatch ran = new CountDownLatch(1);
      real.callSoonThreadsafe(ran::countDown);
      assertThat(ran.await(30, TimeUnit.SECONDS)).isTrue();
    }
  }

  @Test
  void aDelayCountsFromTheCall() {
    EventLoop real = realLoop();
    real.callSoon(
        () -> {
          Threads.block(100);
          real.callLater(ofMillis(-5), () -> log.add("in " + real.stats().iterations()));
          long called = System.nanoTime();
          real.callLater(ofMillis(50), () -> log.add("" + (System.nanoTime() - called >= 50e6)));
        });
    real.runUntilIdle();
    assertThat(log).containsExactly("in 2", "true");
  }
}
