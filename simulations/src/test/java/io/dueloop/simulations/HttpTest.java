package io.dueloop.simulations;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.sim.Report;
import io.dueloop.sim.Simulation;
import io.dueloop.simulations.HttpScenario.Client;
import io.dueloop.simulations.HttpScenario.Server;
import org.junit.jupiter.api.Test;

/** A search runs its first seeds twice, so each of these also repeats. */
class HttpTest {
  @Test
  void processesGetTheirOwnAnswersUnderChaos() {
    assertThat(Simulation.explore(4, new HttpScenario()).faults()).isNotEmpty();
  }

  @Test
  void soDoOrdinaryHosts() {
    Report report =
        Simulation.explore(4, sim -> EchoCalls.onOrdinaryHosts(sim, Server::main, Client::main));
    assertThat(report.faults()).isNotEmpty();
  }
}
