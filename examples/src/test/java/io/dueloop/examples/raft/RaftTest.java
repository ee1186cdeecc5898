package io.dueloop.examples.raft;

import io.dueloop.sim.SimTest;
import io.dueloop.sim.Simulation;
import org.junit.jupiter.api.Tag;

class RaftTest {
  /** Five seeds often miss one of the claims of sometimes. */
  @SimTest(seeds = 20)
  void twentySeedsPass(Simulation sim) {
    new RaftScenario().setUp(sim);
  }

  @SimTest(seeds = 100)
  @Tag("slow")
  void theStoreIsSafeUnderEveryKindOfFaultAndRecovers(Simulation sim) {
    new RaftScenario().setUp(sim);
  }
}
