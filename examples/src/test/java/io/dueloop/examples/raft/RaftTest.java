package io.dueloop.examples.raft;

import io.dueloop.sim.SimTest;
import io.dueloop.sim.Simulation;
import java.io.IOException;
import org.junit.jupiter.api.Tag;

class RaftTest {
  /** Five seeds often miss one of the claims of sometimes. */
  @SimTest(seeds = 20)
  void twentySeedsPass(Simulation sim) throws IOException {
    new RaftScenario().setUp(sim);
  }

  @SimTest(seeds = 100)
  @Tag("slow")
  void theStoreIsSafeUnderTheDefaultFaultsAndRecovers(Simulation sim) throws IOException {
    new RaftScenario().setUp(sim);
  }

  @SimTest(seeds = 100)
  @Tag("slow")
  void clientsSeeOneStoreUnderTheDefaultFaults(Simulation sim) throws IOException {
    new RaftScenario.ClientsOnly().setUp(sim);
  }

  @SimTest(seeds = 200)
  @Tag("slow")
  void clientsSeeOneStoreUnderEveryKindOfFault(Simulation sim) throws IOException {
    new RaftScenario.EveryKind().setUp(sim);
  }
}
