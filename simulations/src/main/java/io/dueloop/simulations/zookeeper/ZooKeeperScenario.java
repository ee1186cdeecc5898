package io.dueloop.simulations.zookeeper;

import static io.dueloop.sim.Fault.Kind.DISK_SLOW;
import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.PARTITION;
import static io.dueloop.sim.Fault.Kind.PAUSE;
import static io.dueloop.sim.Fault.Kind.POWER_LOSS;
import static io.dueloop.sim.Fault.Kind.RESET;

import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.simulations.zookeeper.Workload.Told;
import io.dueloop.task.Async;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Three unchanged ZooKeeper servers, which force their logs to simulated disks, and three clients,
 * under faults that the seed picks. It needs {@code dueloop-agent}.
 *
 * <p>It claims that writes, and the reads that follow a session's own write, are linearizable, and
 * that in the end every server has every znode that was acknowledged or listed. It does not claim
 * that a server comes back, since ZooKeeper refuses to start from a torn log.
 *
 * <p>Every release has ZOOKEEPER-1549, by which a server shows writes that were never committed. A
 * run in which that has struck is held only to keep the znodes that were acknowledged, unless the
 * system property {@code strict} is true.
 */
public final class ZooKeeperScenario implements Simulation.Scenario {
  /** The claim of {@code sometimes} that holds in a run whose servers were all checked. */
  public static final String ALL_ANSWER = Audit.ALL_ANSWER;

  private static final Duration START = Duration.ofSeconds(1);
  private static final Duration CHAOS = Duration.ofSeconds(24);
  private static final List<Integer> SNAP_COUNTS = List.of(20, 100, 100_000);
  private static final List<Integer> LONGEST_RESTS_MILLIS = List.of(500, 1_000, 2_000);

  /** The empty mix has all the usual kinds. */
  private static final List<List<Fault.Kind>> MIXES =
      List.of(
          List.of(),
          List.of(PARTITION, KILL, POWER_LOSS),
          List.of(PARTITION, POWER_LOSS, PAUSE, RESET, DISK_SLOW));

  private final Class<?> server;

  /** With servers of the release that is on the class path. */
  public ZooKeeperScenario() {
    server = Server.class;
  }

  /**
   * With servers from the jars {@code zookeeper} and {@code zookeeper-jute} in this folder, of 3.6
   * or later. The clients are those of the class path.
   *
   * @throws IOException if the folder has no such jars
   */
  public ZooKeeperScenario(Path release) throws IOException {
    server = Release.serverIn(release);
  }

  @Override
  public void setUp(Simulation sim) {
    Told told = new Told();
    List<SimHost> servers = new ArrayList<>();
    Simulation.Program administer =
        host -> {
          Async.sleep(START);
          forceSnapshots(servers);
          sim.chaos(CHAOS, pick(host.random(), MIXES).toArray(Fault.Kind[]::new));
          sim.awaitCalm();
          Async.sleep(START);
          new Audit(sim, host, told).check(servers);
        };
    Random random = sim.client("admin", administer).random();

    String snapCount = pick(random, SNAP_COUNTS).toString();
    for (int id = 1; id <= Server.COUNT; id++) {
      SimHost host = sim.process(Server.name(id), server, Integer.toString(id), snapCount);
      host.mountDirsync(); // ZooKeeper forces its files, and never their directory.
      servers.add(host);
    }

    int longestRest = pick(random, LONGEST_RESTS_MILLIS);
    List<String> names = servers.stream().map(SimHost::name).toList();
    for (String name : List.of("ann", "bob", "cy")) {
      sim.client(
          name,
          host -> {
            Session session = new Session(names);
            new Workload(host, session, told)
                .run(() -> sim.now().compareTo(START.plus(CHAOS)) < 0, longestRest);
            session.close();
          });
    }
    sim.mustReach(ALL_ANSWER);
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /**
   * As the command {@code sync} would, after the first start. ZooKeeper leaves its first snapshot
   * to the kernel, and cannot start without it.
   */
  private static void forceSnapshots(List<SimHost> servers) throws IOException {
    for (SimHost server : servers) {
      Path first = server.disk().resolve(Server.SNAPSHOTS).resolve("snapshot.0");
      try (FileChannel file = FileChannel.open(first, StandardOpenOption.WRITE)) {
        file.force(true);
      }
    }
  }
}
