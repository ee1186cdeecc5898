package io.dueloop.netty;

import static java.time.Duration.ofHours;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.dueloop.EventLoop;
import io.dueloop.VirtualClock;
import io.netty.util.Timeout;
import io.netty.util.Timer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TimerTest extends NettyFixture {
  private final EventLoop loop = build(builder().clock(new VirtualClock()));
  private final Timer timer = Netty.timer(loop);

  TimerTest() {
    super(Io.NIO);
  }

  @Test
  void timeoutsExpireOnTheLoopsClockUnlessCancelledOrStopped() {
    List<String> log = new ArrayList<>();
    Timeout due =
        timer.newTimeout(self -> log.add(self.isExpired() + " " + self.cancel()), 1, HOURS);
    Timeout cancelled = timer.newTimeout(self -> log.add("cancelled"), 1, HOURS);
    Timeout late = timer.newTimeout(self -> log.add("late"), 3, HOURS);
    assertThat(cancelled.cancel()).isTrue();
    loop.runFor(ofHours(2));
    assertThat(timer.stop()).containsExactly(late);
    loop.runFor(ofHours(2));
    assertThat(log).containsExactly("true false");
    assertThat(List.of(due, cancelled, late))
        .map(Timeout::isCancelled)
        .containsExactly(false, true, true);
    assertThatIllegalStateException().isThrownBy(() -> timer.newTimeout(self -> {}, 1, HOURS));
  }

  @Test
  void whatATaskThrowsIsReported() {
    timer.newTimeout(
        self -> {
          throw new IOException("lost");
        },
        1,
        HOURS);
    loop.runFor(ofHours(2));
    assertThat(failures.remove(0).error()).hasRootCauseMessage("lost");
  }
}
