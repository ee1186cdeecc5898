package io.dueloop.simulations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.dueloop.sim.Fault;
import io.dueloop.sim.Report;
import io.dueloop.sim.Simulation;
import io.dueloop.simulations.zookeeper.ZooKeeperScenario;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperTest {
  @Test
  @Tag("slow")
  void theLatestReleaseKeepsWhatItHasAcknowledgedWhenPowerIsLost() {
    Report report = Simulation.explore(4, new ZooKeeperScenario());
    assertThat(report.faults()).containsKey(Fault.Kind.POWER_LOSS);
    assertThat(report.sometimes().get(ZooKeeperScenario.ALL_ANSWER)).isPositive();
  }

  @Test
  void aFolderWithNoReleaseDoesNotFallBackToTheClassPath(@TempDir Path empty) {
    assertThatIOException()
        .isThrownBy(() -> new ZooKeeperScenario(empty))
        .withMessageContaining("has no ZooKeeper");
  }
}
