package io.dueloop.examples.queue;

import io.dueloop.sim.SimTest;
import io.dueloop.sim.Simulation;
import java.io.IOException;
import org.junit.jupiter.api.Tag;

class QueueTest {
  @SimTest(seeds = 200)
  @Tag("slow")
  void theQueueIsSafeUnderEveryKindOfFaultAndRecovers(Simulation sim) throws IOException {
    new QueueScenario().setUp(sim);
  }
}
