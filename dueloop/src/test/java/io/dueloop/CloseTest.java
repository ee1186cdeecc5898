package io.dueloop;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.task.Async;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CloseTest extends LoopFixture {
  @Test
  void handOffsRunAndTheRestIsCancelled() throws IOException {
    Pipe pipe = Pipe.open();
    List<Handle> rest =
        List.of(
            loop.callSoon(noting("soon")),
            loop.callAt(0, noting("due")),
            loop.callEvery(ofMillis(1), noting("tick")),
            loop.addReader(pipe.source().configureBlocking(false), noting("read")));
    loop.execute(() -> loop.execute(noting("follow-up")));
    Handle handOff = loop.callSoonThreadsafe(noting("hand-off"));
    assertThat(loop.close(Duration.ZERO)).isTrue();
    pipe.sink().close();
    assertThat(log).containsExactly("hand-off@0", "follow-up@0");
    assertThat(rest).allMatch(Handle::isCancelled);
    assertThat(List.of(handOff.isCancelled(), pipe.source().isOpen(), loop.isRunning()))
        .containsOnly(false);
    assertThat(loop.isClosed() && loop.close(Duration.ZERO)).isTrue();
  }

  @Test
  void anInterruptedThreadClosesInFullAndKeepsItsFlag() {
    Async.spawn(
        loop,
        () -> {
          try {
            Async.sleep(ofSeconds(60));
          } finally {
            Async.sleep(ofMillis(5));
            note("cleaned up");
          }
        });
    loop.runOnce();
    clock.maxJumps(0);
    Thread.currentThread().interrupt();
    assertThat(loop.close(ofSeconds(60))).isTrue();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(log).containsExactly("cleaned up@5");
  }

  @Test
  void everySubmissionThatRacesACloseIsRefusedOrRuns() throws Exception {
    for (int round = 0; round < 100; round++) {
      EventLoop real = realLoop().start();
      AtomicInteger ran = new AtomicInteger();
      List<Future<Integer>> accepted = new ArrayList<>();
      for (int thread = 0; thread < 3; thread++) {
        accepted.add(Threads.inBackground(() -> submitUntilRefused(real, ran::incrementAndGet)));
      }
      if (round % 2 == 0) {
        real.stop();
      }
      assertThat(real.close(ofSeconds(60))).isTrue();
      int total = 0;
      for (Future<Integer> count : accepted) {
        total += count.get();
      }
      assertThat(ran).hasValue(total);
    }
  }

  private static int submitUntilRefused(EventLoop loop, Runnable work) {
    int accepted = 0;
    try {
      for (; accepted < 20_000; accepted++) {
        loop.execute(work);
      }
      return accepted;
    } catch (RejectedExecutionException closed) {
      return accepted;
    }
  }

  @Test
  void aHandOffThatRacesItsCancelEitherRunsOrIsCancelled() {
    EventLoop real = realLoop().start();
    int[] runs = new int[50_000];
    int[] expected = new int[runs.length];
    for (int i = 0; i < runs.length; i++) {
      int index = i;
      Handle handle = real.callSoonThreadsafe(() -> runs[index]++);
      for (int spin = i % 64; spin > 0; spin--) {
        Thread.onSpinWait();
      }
      expected[i] = handle.cancel() ? 0 : 1;
    }
    assertThat(real.close(ofSeconds(60))).isTrue();
    assertThat(runs).isEqualTo(expected);
  }

  @Test
  void closeGivesUpOnABlockedLoopWhichClosesLater() {
    EventLoop real = realLoop();
    CompletableFuture<Boolean> release = new CompletableFuture<>();
    real.callSoon(release::join);
    assertThat(real.start().close(Duration.ZERO)).isFalse();
    release.complete(true);
    Threads.waitUntil(real::isClosed);
  }
}
