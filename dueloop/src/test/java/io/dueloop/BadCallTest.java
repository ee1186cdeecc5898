package io.dueloop;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Each bad call throws at once, names the cure, and leaves the loop intact. */
class BadCallTest extends LoopFixture {
  private static void refused(ThrowingCallable call, Class<?> type, String words) {
    assertThatThrownBy(call).isInstanceOf(type).hasMessageContaining(words);
  }

  @Test
  void badArguments() throws IOException {
    refused(() -> loop.callSoon(null), NullPointerException.class, "callback");
    refused(() -> loop.execute(null), NullPointerException.class, "callback");
    refused(() -> loop.callLater(null, () -> {}), NullPointerException.class, "delay");
    refused(() -> loop.callAtWallClock(null, () -> {}), NullPointerException.class, "when");
    refused(() -> loop.callEvery(Duration.ZERO, () -> {}), IllegalArgumentException.class, "PT0S");
    refused(() -> loop.runFor(ofMillis(-1)), IllegalArgumentException.class, "negative");
    refused(() -> clock.advance(ofMillis(-1)), IllegalArgumentException.class, "negative");
    try (SocketChannel blocking = SocketChannel.open()) {
      refused(
          () -> loop.addReader(blocking, () -> {}),
          IllegalArgumentException.class,
          "configureBlocking(false)");
    }
    assertThat(loop.stats())
        .extracting(
            LoopStats::pendingTimers,
            LoopStats::backlog,
            LoopStats::channels,
            LoopStats::iterations)
        .containsExactly(0, 0, 0, 0L);
  }

  @Test
  void theWrongThread() throws Exception {
    TimerHandle timer = loop.callLater(ofMillis(1), noting("timer"));
    TimerHandle tick = loop.callEvery(ofMillis(1), noting("tick"));
    Handle soon = loop.callSoon(noting("soon"));
    List<ThrowingCallable> calls =
        List.of(
            () -> loop.callSoon(() -> {}),
            () -> loop.callAt(0, () -> {}),
            () -> loop.callEvery(ofMillis(1), () -> {}),
            () -> timer.rescheduleAt(0),
            timer::cancel,
            tick::cancel,
            soon::cancel);
    Threads.inBackground(
            () -> {
              calls.forEach(call -> refused(call, IllegalStateException.class, "loop.execute"));
              loop.runFor(ofMillis(1));
              return loop.callSoon(() -> {});
            })
        .get();
    assertThat(log).containsExactly("soon@0", "timer@1", "tick@1");
    refused(() -> loop.callSoon(() -> {}), IllegalStateException.class, "'background'");
  }

  @Test
  void runningOrClosingFromInside() {
    EventLoop other = realLoop();
    loop.callSoon(
        () -> {
          refused(loop::runOnce, IllegalStateException.class, "already running");
          refused(loop::start, IllegalStateException.class, "already running");
          refused(other::runOnce, IllegalStateException.class, "start()");
          refused(loop::close, IllegalStateException.class, "stop()");
          loop.callSoon(noting("intact"));
        });
    loop.runUntilIdle();
    assertThat(log).containsExactly("intact@0");
    refused(EventLoop::current, IllegalStateException.class, "No event loop");
    refused(EventLoop::current, IllegalStateException.class, "inside Async.run");
  }

  @Test
  void aClosedLoop() {
    TimerHandle ran = loop.callAt(0, () -> {});
    loop.runUntilIdle();
    loop.close();
    refused(() -> ran.rescheduleAt(0), RejectedExecutionException.class, "closed");
    refused(() -> loop.callSoon(() -> {}), RejectedExecutionException.class, "closed");
    refused(() -> loop.callAt(0, () -> {}), RejectedExecutionException.class, "closed");
    refused(() -> loop.execute(() -> {}), RejectedExecutionException.class, "closed");
    refused(loop::runForever, IllegalStateException.class, "closed");
  }
}
