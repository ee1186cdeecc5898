package io.dueloop.examples;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SimulateTest {
  @Test
  void theFailureIsShrunkToOneFaultAndReplayedAndTheMendedBankPasses() throws Exception {
    assertThat(Launch.of(Simulate.class).successfulOutput())
        .contains(
            "The claim \"no order is paid twice\" is false",
            "Shrinking has left 1 of",
            "It fails again, event for event.",
            "1,000 seeds pass");
  }
}
