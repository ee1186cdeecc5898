package io.dueloop.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.testing.ChildJvm;
import java.util.List;
import org.junit.jupiter.api.Test;

class SimulateTest {
  @Test
  void theFailureIsShrunkToOneFaultAndReplayedAndTheMendedBankPasses() throws Exception {
    try (ChildJvm child = new ChildJvm("", List.of("-Ddueloop.sim.seeds=50"), Simulate.class)) {
      assertThat(child.finish(0))
          .contains(
              "The claim \"no order is paid twice\" is false",
              "Shrinking has left 1 of",
              "It fails again, event for event.",
              "50 seeds pass");
    }
  }
}
