package consumer;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.dueloop.sim.SimTest;
import io.dueloop.sim.Simulation;
import io.dueloop.sim.SimulationFailure;
import org.junit.jupiter.api.Test;

class BankTest {
  @SimTest(seeds = 20)
  void aCarefulBankLosesNothing(Simulation sim) {
    sim.process("bank", Bank.class, "careful");
  }

  @Test
  void aSearchFindsTheRaceInAHastyBank() {
    SimulationFailure failure =
        assertThrows(
            SimulationFailure.class,
            () -> Simulation.explore(200, sim -> sim.process("bank", Bank.class, "hasty")));
    assertTrue(failure.getMessage().contains("A deposit is lost."), failure::getMessage);
    System.out.println("token " + failure.token());
  }
}
