package io.dueloop.simulations;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.sim.Report;
import io.dueloop.sim.Simulation;
import io.dueloop.simulations.GrpcScenario.Client;
import io.dueloop.simulations.GrpcScenario.Server;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A search runs its first seeds twice, so each of these also repeats. */
@Tag("slow")
class GrpcTest {
  @Test
  void processesGetTheirOwnAnswersUnderChaos() {
    assertThat(Simulation.explore(2, new GrpcScenario()).faults()).isNotEmpty();
  }

  @Test
  void soDoOrdinaryHosts() {
    Report report =
        Simulation.explore(4, sim -> EchoCalls.onOrdinaryHosts(sim, Server::main, Client::main));
    assertThat(report.faults()).isNotEmpty();
  }
}
