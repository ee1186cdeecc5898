package io.dueloop.recipes.microraft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.sim.Report;
import io.dueloop.sim.Simulation;
import io.dueloop.sim.SimulationFailure;
import io.dueloop.task.Async;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidClassException;
import java.io.ObjectOutputStream;
import java.io.StreamCorruptedException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MicroRaftTest {
  private static final String DIVERGED =
      "\"all nodes apply the same entry at each index\" is false";

  @Test
  void fiveSeedsWithNoRestartsPass() {
    assertThat(Simulation.explore(5, RaftScenario::withoutRestarts).runs()).isEqualTo(5);
  }

  @Test
  @Tag("slow")
  void withNoRestartsTheLogsAgreeAndTheSearchRepeats() {
    Report report = Simulation.explore(20, RaftScenario::withoutRestarts);
    assertThat(report.sometimes())
        .containsOnlyKeys("entries commit after the last fault", "the leader changes");
    assertThat(Simulation.explore(20, RaftScenario::withoutRestarts)).isEqualTo(report);
  }

  @Test
  @Tag("slow")
  void restartedWithNoStoreTheLogsDivergeAndTheFailureShrinksAndReplays() {
    SimulationFailure found =
        catchThrowableOfType(
            SimulationFailure.class, () -> Simulation.explore(2_000, RaftScenario::withRestarts));
    assertThat(found).hasMessageContaining(DIVERGED);
    assertThat(found.faults())
        .hasSizeBetween(1, 6)
        .anyMatch(fault -> fault.toString().startsWith("KILL"));

    SimulationFailure replayed =
        catchThrowableOfType(
            SimulationFailure.class,
            () -> Simulation.replay(found.token(), RaftScenario::withRestarts));
    assertThat(replayed).hasMessageContaining(DIVERGED);
    assertThat(replayed.token())
        .as("the token, with its digest of the events")
        .isEqualTo(found.token());
  }

  @Test
  void frameThatIsTooLongIsRefused() {
    assertThatThrownBy(() -> read(Integer.MAX_VALUE, new byte[0]))
        .isInstanceOf(StreamCorruptedException.class)
        .hasMessageContaining("2147483647 bytes");
  }

  @Test
  void frameOfAClassThatIsNotListedIsRefused() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(URI.create("other"));
    }
    assertThatThrownBy(() -> read(bytes.size(), bytes.toByteArray()))
        .isInstanceOf(InvalidClassException.class);
  }

  private static void read(int length, byte[] body) throws IOException {
    byte[] frame =
        ByteBuffer.allocate(Integer.BYTES + body.length).putInt(length).put(body).array();
    Async.run(
        () -> {
          try (Server server =
                  Net.listen(new InetSocketAddress("127.0.0.1", 0), peer -> peer.write(frame));
              Connection connection = Net.connect(server.address())) {
            Frames.read(connection);
          }
        });
  }
}
