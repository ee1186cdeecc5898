package io.dueloop.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.dueloop.net.UdpSocket;
import io.dueloop.task.Async;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Chaos finds what a replica has forgotten, although its peers mostly make up for it. */
class ReplicaFaultsTest {
  @Test
  void aReplicaIsCrashedWhileItAloneLinksOneMajorityToTheNext() {
    SimulationFailure failure =
        catchThrowableOfType(
            SimulationFailure.class, () -> Simulation.explore(100, ReplicaFaultsTest::register));

    assertThat(failure).hasMessageContaining("A majority has forgotten");
    assertThat(failure.faults()).extracting(Fault::kind).contains(Fault.Kind.KILL);
  }

  /** Three replicas keep in memory the highest number that they were sent, and answer with it. */
  private static void register(Simulation sim) {
    List<InetSocketAddress> replicas = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      replicas.add(sim.host("replica" + i, host -> serve()).address(7));
    }
    sim.atMostDown(1);
    sim.chaos(ofSeconds(4), Fault.Kind.PARTITION, Fault.Kind.KILL);
    sim.client(
        "client",
        host -> {
          int stored = 0;
          for (int next = 1; next <= 20; next++) {
            List<Integer> held = ask(replicas, next);
            if (held.size() >= 2) {
              int least = stored;
              assertThat(held).as("A majority has forgotten").anyMatch(number -> number >= least);
              stored = next;
            }
          }
        });
  }

  private static void serve() throws Exception {
    try (UdpSocket socket = UdpSocket.bind(new InetSocketAddress(7))) {
      for (int highest = 0; ; ) {
        ByteBuffer request = ByteBuffer.allocate(4);
        InetSocketAddress sender = socket.receive(request);
        socket.send(ByteBuffer.allocate(4).putInt(0, highest), sender);
        highest = Math.max(highest, request.getInt(0));
      }
    }
  }

  /** What the replicas that answer in time held before. */
  private static List<Integer> ask(List<InetSocketAddress> replicas, int number) throws Exception {
    List<Integer> held = new ArrayList<>();
    List<InetSocketAddress> silent = new ArrayList<>(replicas);
    try (UdpSocket socket = UdpSocket.bind(new InetSocketAddress(1_000 + number))) {
      socket.onReceive(
          (data, sender) -> {
            if (silent.remove(sender)) {
              held.add(data.getInt());
            }
          });
      for (InetSocketAddress replica : replicas) {
        socket.send(ByteBuffer.allocate(4).putInt(0, number), replica);
      }
      Async.sleep(ofMillis(200));
    }
    return held;
  }
}
