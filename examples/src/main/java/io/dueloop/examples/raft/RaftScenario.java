package io.dueloop.examples.raft;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.dueloop.net.Resolver;
import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/**
 * Three servers, their clients and the default kinds of fault, with checks inside the members too.
 * Its two other forms check only what the clients see. Public, for a planted bug's class loader.
 */
public final class RaftScenario implements Simulation.Scenario {
  static final String INHERITS = "a leader is elected with uncommitted entries of an earlier term";

  private static final int SIZE = 3;
  private static final int WRITERS = 2;
  private static final Duration FAULTS = ofSeconds(4);
  private static final Duration RECOVERY = ofSeconds(10);

  /** The default kinds of fault, as the clients see them. */
  public static final class ClientsOnly implements Simulation.Scenario {
    @Override
    public void setUp(Simulation sim) throws IOException {
      sim.chaos(FAULTS);
      addClients(sim, addServers(sim, (id, node) -> {}, () -> {}), () -> true);
    }
  }

  /** Every kind of fault, as the clients see them. One member may lose its data. */
  public static final class EveryKind implements Simulation.Scenario {
    @Override
    public void setUp(Simulation sim) throws IOException {
      sim.chaos(FAULTS, Fault.Kind.values());
      sim.atMostDown(SIZE / 2);
      addClients(sim, addServers(sim, (id, node) -> {}, () -> {}), () -> true);
    }
  }

  @Override
  public void setUp(Simulation sim) throws IOException {
    Invariants invariants = new Invariants(sim, SIZE);
    sim.chaos(FAULTS);
    addClients(
        sim,
        addServers(sim, invariants::watch, invariants::dataLost),
        invariants::allHaveCommittedAll);
  }

  /** Returns their names and ports. */
  private static List<InetSocketAddress> addServers(
      Simulation sim, BiConsumer<Integer, RaftNode> onStart, Runnable onLoss) throws IOException {
    List<InetSocketAddress> members = new ArrayList<>();
    Map<String, SimHost> hosts = new HashMap<>();
    Resolver names = name -> List.of(requireNonNull(hosts.get(name)).address(0).getAddress());
    for (int i = 0; i < SIZE; i++) {
      int id = i;
      SimHost server =
          sim.host(
              "node" + id,
              host -> {
                try {
                  RaftServer.serve(
                      id,
                      members,
                      names,
                      host.disk(),
                      host.random(),
                      note -> onNote(sim, host, note),
                      node -> onStart.accept(id, node));
                } catch (DataLostException lost) {
                  // Another boot would find the same.
                  host.note("stays out: " + lost.getMessage());
                  sim.sometimes("a member stays out", true);
                  onLoss.run();
                } catch (IOException failed) {
                  host.note("stops: " + failed.getMessage());
                  host.exit();
                }
              });
      RaftServer.format(server.disk());
      hosts.put(server.name(), server);
      members.add(InetSocketAddress.createUnresolved(server.name(), 7000));
    }
    return members;
  }

  private static void addClients(
      Simulation sim, List<InetSocketAddress> members, BooleanSupplier caughtUp) {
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
          boolean recovered =
              Async.timeoutOrElse(
                  RECOVERY,
                  () -> {
                    workload.finish(host);
                    while (!caughtUp.getAsBoolean()) {
                      Async.sleep(ofMillis(50));
                    }
                    return true;
                  },
                  () -> false);
          workload.assertLinearizable();
          if (!recovered) {
            throw new AssertionError("The cluster has not recovered 10 s after the last fault");
          }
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
