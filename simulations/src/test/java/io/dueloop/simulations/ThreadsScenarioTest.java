package io.dueloop.simulations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.sim.Simulation;
import io.dueloop.sim.SimulationFailure;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ThreadsScenarioTest {
  @BeforeAll
  static void keepPagesInTheBuildFolder() {
    System.setProperty("dueloop.sim.dir", "target/simulations");
  }

  @Test
  void theTotalIsRightUnderFaults() {
    assertThat(Simulation.explore(10, new ThreadsScenario(false)).faults()).isNotEmpty();
  }

  @Test
  void aSearchFindsThePlantedRace() {
    assertThatThrownBy(() -> Simulation.explore(200, new ThreadsScenario(true)))
        .isInstanceOf(SimulationFailure.class)
        .hasMessageContaining("An addition is lost.");
  }
}
