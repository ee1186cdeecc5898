package io.dueloop.examples;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LateTimerTest {
  @Test
  void theWarningNamesTheBlockerAndTheLineThatScheduledIt() throws Exception {
    assertThat(Launch.of(LateTimer.class).successfulOutput())
        .containsSubsequence(
            "The request timed out",
            "LateTimer$BlockingRequest blocked loop",
            "1 timer behind it runs",
            "LateTimer.main(LateTimer.java:",
            "Hello World",
            "The timer was due at");
  }

  @Test
  void withTheRequestOnAnotherThreadTheTimerDoesNotWaitForIt() throws Exception {
    assertThat(Launch.of(LateTimerFixed.class).successfulOutput())
        .containsSubsequence("Hello World", "The timer was due at", "The request timed out");
  }
}
