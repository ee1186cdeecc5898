package io.dueloop.conformance;

import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.fail;

import io.dueloop.conformance.TcpRecording.Event;
import io.dueloop.conformance.TcpRecording.Events;
import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the simulation's TCP against what Linux did under the same faults. */
class LinuxTcpTest {
  private static final int PORT = 7000;

  /** Most scenarios need one seed, so the longer search is made only for the rest. */
  private static final int[] SEARCHES = {1, 8, 100};

  /**
   * A time may be off by this much, plus a share of the time since the fault began, because Linux
   * rounds its timers up in proportion to their length. One retransmission too many or too few is
   * well outside that.
   */
  private static final long TOLERANCE_MILLIS = 150;

  private static final double TOLERANCE_SHARE = 0.07;

  static Stream<TcpRecording> recordings() throws IOException {
    return Files.readAllLines(Path.of("tcp", "linux.jsonl")).stream().map(TcpRecording::parse);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("recordings")
  void someSeedDoesWhatLinuxDid(TcpRecording recording) {
    List<Events> runs = new ArrayList<>();
    for (int seeds : SEARCHES) {
      Simulation.explore(seeds, sim -> play(recording, sim, runs));
      if (runs.stream().anyMatch(run -> agrees(recording, run))) {
        return;
      }
    }
    fail(
        "No seed of %s gives Linux's %s. The first gives %s."
            .formatted(recording, recording.onLinux(), runs.get(0)));
  }

  private static void play(TcpRecording recording, Simulation sim, List<Events> runs) {
    Events events = new Events(new ArrayList<>(), new ArrayList<>());
    SimHost server =
        sim.host(
            "server",
            host ->
                new TcpPlayer(sim, host.address(PORT))
                    .play(recording.serverOps(), events.server()));
    InetSocketAddress address = server.address(PORT);
    SimHost client =
        sim.host(
            "client",
            host -> new TcpPlayer(sim, address).play(recording.clientOps(), events.client()));
    sim.inject(fault(recording, client, server));
    sim.client(
        "observer",
        host -> {
          Async.sleep(ofMillis(recording.until()));
          runs.add(new Events(List.copyOf(events.client()), List.copyOf(events.server())));
        });
  }

  private static Fault fault(TcpRecording recording, SimHost client, SimHost server) {
    Fault fault =
        switch (recording.faultKind()) {
          case "partition" -> Fault.of(Fault.Kind.PARTITION, server);
          case "from-client" -> Fault.of(Fault.Kind.ONE_WAY, client);
          case "from-server" -> Fault.of(Fault.Kind.ONE_WAY, server);
          case "power-loss" -> Fault.of(Fault.Kind.POWER_LOSS, server);
          default ->
              throw new IllegalArgumentException(
                  "There is no fault " + recording.faultKind() + ".");
        };
    Fault timed = fault.at(ofMillis(recording.faultAt()));
    return recording.faultLength() == null
        ? timed
        : timed.lasting(ofMillis(recording.faultLength()));
  }

  private static boolean agrees(TcpRecording recording, Events run) {
    return agrees(throughTheJdk(recording.onLinux().client()), run.client(), recording.faultAt())
        && agrees(throughTheJdk(recording.onLinux().server()), run.server(), recording.faultAt());
  }

  /**
   * Linux tells a reset once, and then an end of stream. A channel whose read has met a reset does
   * not ask the kernel again, but repeats the error.
   */
  private static List<Event> throughTheJdk(List<Event> linux) {
    List<Event> seen = new ArrayList<>();
    boolean reset = false;
    for (Event event : linux) {
      boolean reads = event.op().equals("read");
      reset |= reads && event.outcome().equals("ECONNRESET");
      seen.add(reads && reset ? new Event(event.time(), "read", "ECONNRESET") : event);
    }
    return seen;
  }

  private static boolean agrees(List<Event> linux, List<Event> simulated, long faultAt) {
    return linux.size() == simulated.size()
        && IntStream.range(0, linux.size())
            .allMatch(i -> agrees(linux.get(i), simulated.get(i), faultAt));
  }

  private static boolean agrees(Event linux, Event simulated, long faultAt) {
    double tolerance = TOLERANCE_MILLIS + TOLERANCE_SHARE * Math.max(0, linux.time() - faultAt);
    return linux.op().equals(simulated.op())
        && linux.outcome().equals(simulated.outcome())
        && (linux.isPending() || Math.abs(linux.time() - simulated.time()) <= tolerance);
  }
}
