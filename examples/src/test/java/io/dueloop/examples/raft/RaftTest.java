package io.dueloop.examples.raft;

import io.dueloop.sim.SimTest;
import io.dueloop.sim.Simulation;

class RaftTest {
  @SimTest(seeds = 100)
  void theStoreIsSafeUnderEveryKindOfFaultAndRecovers(Simulation sim) {
    new RaftScenario().setUp(sim);
  }
}
