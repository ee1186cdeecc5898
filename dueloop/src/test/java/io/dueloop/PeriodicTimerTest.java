package io.dueloop;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.testing.LoopFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeriodicTimerTest extends LoopFixture {
  @Test
  void latenessNeverAddsUp() {
    List<Long> starts = new ArrayList<>();
    loop.callEvery(
        ofMillis(100),
        () -> {
          starts.add(loop.time());
          clock.advance(ofMillis(7));
        });
    loop.runFor(ofSeconds(100));
    assertThat(starts)
        .isEqualTo(IntStream.rangeClosed(1, 1_000).mapToObj(n -> n * 100_000_000L).toList());
  }

  @ParameterizedTest
  @CsvSource({
    "SKIP, t@1000 t@4500 t@5000 t@6000",
    "BURST, t@1000 t@4500 t@4500 t@4500 t@5000 t@6000",
    "DELAY, t@1000 t@4500 t@5500"
  })
  void missedTicksFollowThePolicy(MissedTicks policy, String expected) {
    loop.callEvery(ofSeconds(1), ofSeconds(1), policy, noting("t"));
    loop.callLater(ofMillis(1500), () -> clock.advance(ofSeconds(3)));
    loop.runFor(ofSeconds(6));
    assertThat(log).containsExactly(expected.split(" "));
  }

  @Test
  void anHoursStallCostsOneLateRunByDefault() {
    loop.callEvery(ofSeconds(1), noting("t"));
    clock.advance(ofHours(1).plusMillis(300));
    loop.runFor(ofSeconds(1));
    assertThat(log).containsExactly("t@3600300", "t@3601000");
  }

  @Test
  void aThrowIsReportedAtOnceAndTheTimerGoesOn() {
    loop.callEvery(
        ofMillis(1),
        () -> {
          note("t");
          if (log.size() == 2) {
            throw new ArithmeticException();
          }
        });
    loop.runFor(ofMillis(2));
    assertThat(takeFailures()).hasSize(1);
    loop.runFor(ofMillis(1));
    assertThat(log).containsExactly("t@1", "t@2", "t@3");
  }

  @Test
  void itCanMoveAndCancelItself() {
    TimerHandle[] self = new TimerHandle[1];
    self[0] =
        loop.callEvery(
            ofMillis(10),
            () ->
                note(
                    switch (log.size()) {
                      case 0 -> self[0].rescheduleAfter(ofMillis(3));
                      case 2 -> self[0].cancel();
                      default -> self[0].when();
                    }));
    loop.runUntilIdle();
    assertThat(log).containsExactly("true@10", "13000000@13", "true@23");
    assertThat(self[0].isCancelled()).isTrue();
  }
}
