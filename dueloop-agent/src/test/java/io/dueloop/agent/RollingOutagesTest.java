package io.dueloop.agent;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RollingOutagesTest extends AgentFixture {
  private static final String CLAIM = "the one server that is down changes three times in a row";

  @Test
  void aFewSeedsHandAnOutageFromServerToServer() {
    Simulation.explore(
        8,
        sim -> {
          List<SimHost> servers = Stream.of("a", "b", "c").map(n -> sim.host(n, h -> {})).toList();
          sim.chaos(ofSeconds(2), Fault.Kind.KILL);
          sim.mustReach(CLAIM);
          sim.client(
              "watcher",
              host -> {
                List<SimHost> before = List.of();
                int changes = 0;
                while (sim.now().toSeconds() < 2) {
                  Async.sleep(ofMillis(20));
                  List<SimHost> down = servers.stream().filter(each -> !each.isUp()).toList();
                  if (!down.equals(before)) {
                    changes = down.size() == 1 && before.size() == 1 ? changes + 1 : 0;
                  }
                  before = down;
                  sim.sometimes(CLAIM, changes >= 3);
                }
              });
        });
  }
}
