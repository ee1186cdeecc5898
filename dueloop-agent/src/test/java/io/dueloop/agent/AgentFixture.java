package io.dueloop.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.dueloop.sim.Simulation;
import io.dueloop.sim.SimulationFailure;
import org.junit.jupiter.api.BeforeAll;

/** What most tests of the agent need. A search runs its first seeds twice, so each also repeats. */
abstract class AgentFixture {
  @BeforeAll
  static void keepPagesInTheBuildFolder() {
    System.setProperty("dueloop.sim.dir", "target/simulations");
  }

  /** Runs the code as the main of a client, with a few seeds. */
  static void onAHost(Simulation.Program main) {
    Simulation.explore(4, sim -> sim.client("app", main));
  }

  static SimulationFailure failure(int seeds, Simulation.Scenario scenario) {
    SimulationFailure failure =
        catchThrowableOfType(SimulationFailure.class, () -> Simulation.explore(seeds, scenario));
    assertThat(failure).as("the search's failure").isNotNull();
    return failure;
  }
}
