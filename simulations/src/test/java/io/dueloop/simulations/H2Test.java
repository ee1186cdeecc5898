package io.dueloop.simulations;

import static io.dueloop.sim.Fault.Kind.POWER_LOSS;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A search runs its first seeds twice, so each of these also repeats. */
class H2Test {
  @Test
  @Tag("slow")
  void syncedRowsSurvivePowerLosses() {
    assertThat(Simulation.explore(3, new H2Scenario()).faults()).containsKey(POWER_LOSS);
  }

  @Test
  @Tag("slow")
  void withoutTheSyncTheSearchFindsALostRow() {
    assertThat(Simulation.explore(8, new H2Scenario(false)).sometimes().get(H2Scenario.LOST))
        .isPositive();
  }

  @Test
  void anOrdinaryHostEmbedsIt() {
    Simulation.explore(2, sim -> sim.client("app", H2Test::writeAndReopen));
  }

  private static void writeAndReopen(SimHost host) throws Exception {
    Async.toThread(
        () -> {
          String url = "jdbc:h2:./data/rows";
          try (Connection connection = DriverManager.getConnection(url)) {
            connection.createStatement().execute("create table item(id bigint primary key)");
            H2Scenario.insert(connection, 1, true);
          }
          try (Connection connection = DriverManager.getConnection(url)) {
            assertThat(H2Scenario.missing(connection, Set.of(1L, 2L))).containsExactly(2L);
          }
          return url;
        });
    assertThat(Files.size(host.disk().resolve("data/rows.mv.db"))).isPositive();
  }
}
