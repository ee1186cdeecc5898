package io.dueloop.bench.sim;

import static java.time.Duration.ofSeconds;

import io.dueloop.bench.harness.Meter;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.recipes.microraft.RaftScenario;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** What simulation costs, beside the same work on a real loop. */
final class Simulated {
  private static final int PORT = 7000;
  private static final int TRIPS = 20_000;
  private static final int STEPS = 20_000;

  /** A search runs its first five seeds twice, with a recording, so the figures come from more. */
  private static final int SEEDS = 40;

  private static final int RUNS = SEEDS + 5;

  private Simulated() {}

  private static void echo(Connection peer) throws IOException {
    for (ByteBuffer buffer = ByteBuffer.allocate(64); peer.read(buffer.clear()) >= 0; ) {
      peer.write(buffer.flip());
    }
  }

  private static void makeTrips(SocketAddress to, int trips) throws IOException {
    byte[] request = new byte[64];
    try (Connection connection = Net.connect(to)) {
      for (int i = 0; i < trips; i++) {
        connection.write(request);
        connection.readExactly(request.length);
      }
    }
  }

  /** Each pair of hosts makes the same round trips. The figure is for one of them. */
  static double[] roundTrip(int hosts) throws Exception {
    int trips = hosts == 2 ? 2_000 : 200;
    return perOperation(
        (long) trips * hosts / 2,
        sim -> {
          for (int pair = 0; pair < hosts / 2; pair++) {
            SocketAddress server =
                sim.host(
                        "server-" + pair,
                        host -> Net.listen(new InetSocketAddress(PORT), Simulated::echo))
                    .address(PORT);
            sim.client("client-" + pair, host -> makeTrips(server, trips));
          }
        });
  }

  static double[] realRoundTrip() throws Exception {
    return Meter.cpuOnly(
        Meter.steady(
            () ->
                Async.run(
                    () -> {
                      try (Server server =
                          Net.listen(new InetSocketAddress("127.0.0.1", 0), Simulated::echo)) {
                        makeTrips(server.address(), TRIPS);
                        return TRIPS;
                      }
                    })));
  }

  /** A task that yields takes one step for each yield. */
  static double[] step() throws Exception {
    return perOperation(
        STEPS,
        sim ->
            sim.client(
                "busy",
                host -> {
                  for (int i = 0; i < STEPS; i++) {
                    Async.yieldNow();
                  }
                }));
  }

  /** Simulated seconds for each second of CPU. The five runs that are repeated count only once. */
  static double[] microRaft() throws Exception {
    double cpuNanosForEachMilli =
        Meter.steady(
            () -> Simulation.explore(500, RaftScenario::withoutRestarts).virtualTime().toMillis(),
            ofSeconds(10))[0];
    return new double[] {1e6 / cpuNanosForEachMilli};
  }

  static void tripsUnderFaults(Simulation sim) {
    sim.chaos(ofSeconds(1));
    for (int pair = 0; pair < 3; pair++) {
      SocketAddress server =
          sim.host(
                  "server-" + pair,
                  host -> Net.listen(new InetSocketAddress(PORT), Simulated::echo))
              .address(PORT);
      sim.client(
          "client-" + pair,
          host -> {
            for (int i = 0; i < 10; i++) {
              try {
                Async.timeout(ofSeconds(1), () -> makeTrips(server, 20));
              } catch (IOException | TimeoutException struck) {
                host.note("gives up");
              }
            }
          });
    }
  }

  private static double[] perOperation(long operations, Simulation.Scenario scenario)
      throws Exception {
    return Meter.cpuOnly(
        Meter.steady(
            () -> {
              Simulation.explore(SEEDS, scenario);
              return operations * RUNS;
            },
            ofSeconds(3)));
  }

  /**
   * How much more heap, direct memory and threads the process holds after 10,000 seeds than after
   * 500.
   */
  static double[] growth() {
    long[][] seen = new long[2][];
    AtomicInteger runs = new AtomicInteger();
    Simulation.explore(
        10_500,
        sim -> {
          int run = runs.incrementAndGet();
          if (run == 500 || run == 10_500) {
            seen[run == 500 ? 0 : 1] = footprint();
          }
          SocketAddress server =
              sim.host("server", host -> Net.listen(new InetSocketAddress(PORT), Simulated::echo))
                  .address(PORT);
          sim.chaos(ofSeconds(1));
          sim.client(
              "client",
              host -> {
                sim.awaitCalm();
                makeTrips(server, 3);
              });
        });
    return IntStream.range(0, 3).mapToDouble(i -> seen[1][i] - seen[0][i]).toArray();
  }

  private static long[] footprint() {
    return new long[] {
      Meter.liveBytes() >> 10,
      ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
              .mapToLong(BufferPoolMXBean::getMemoryUsed)
              .sum()
          >> 10,
      ManagementFactory.getThreadMXBean().getThreadCount()
    };
  }
}
