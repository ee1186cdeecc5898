package io.dueloop.examples.raft;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Three servers, their clients and every kind of fault. Public, for a planted bug's class loader.
 */
public final class RaftScenario implements Simulation.Scenario {
  static final String INHERITS = "a leader is elected with uncommitted entries of an earlier term";

  private static final int SIZE = 3;
  private static final int WRITERS = 2;
  private static final Duration FAULTS = ofSeconds(4);
  private static final Duration RECOVERY = ofSeconds(10);

  @Override
  public void setUp(Simulation sim) {
    Invariants invariants = new Invariants(sim, SIZE);
    List<InetSocketAddress> members = new ArrayList<>();
    for (int i = 0; i < SIZE; i++) {
      int id = i;
      SimHost server =
          sim.host(
              "node" + id,
              host ->
                  RaftServer.serve(
                      id,
                      members,
                      host.disk(),
                      host.random(),
                      note -> onNote(sim, host, note),
                      node -> invariants.watch(id, node)));
      members.add(server.address(7000));
    }
    sim.chaos(FAULTS);
    sim.limit(ofSeconds(60));

    Workload workload = new Workload(sim, members, FAULTS);
    for (int i = 0; i < WRITERS; i++) {
      sim.client("writer" + i, workload::write);
    }
    sim.client(
        "reader",
        host -> {
          Async.gather(
              members.stream()
                  .map(server -> Async.spawn(() -> workload.read(host, server)))
                  .toList());
          sim.awaitCalm();
          Async.timeoutOrElse(
              RECOVERY,
              () -> {
                workload.finish(host);
                while (!invariants.allHaveCommittedAll()) {
                  Async.sleep(ofMillis(50));
                }
              },
              () -> {
                throw new AssertionError("The cluster has not recovered 10 s after the last fault");
              });
        });
  }

  private static void onNote(Simulation sim, SimHost host, String note) {
    host.note(note);
    sim.sometimes("a leader is deposed", note.startsWith("becomes follower"));
    sim.sometimes("a log is truncated", note.startsWith("truncates"));
    if (note.startsWith("drops")) {
      // A lead for the search, but too rare to require of the build's few seeds.
      sim.sometimes("a torn record is dropped", true);
    }
  }
}
