package io.dueloop.bench.net;

import static io.dueloop.bench.harness.Fixtures.ANY_PORT;
import static io.dueloop.bench.harness.Workload.Contender.CARRY;
import static io.dueloop.bench.harness.Workload.Contender.ours;
import static io.dueloop.bench.harness.Workload.Contender.peer;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.EventLoop;
import io.dueloop.bench.harness.Meter;
import io.dueloop.bench.harness.ServerTrial;
import io.dueloop.bench.harness.Workload;
import io.dueloop.examples.cache.CacheServer;
import io.dueloop.task.Async;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** The example's cache server beside {@code redis-server}, under {@code redis-benchmark}. */
public final class CacheWorkloads {
  private static final int TURNS = 10;

  /** Becomes a server that keeps nothing on disk, and prints its port once it listens. */
  private static final String REDIS =
      """
      exec redis-server --bind 127.0.0.1 --port "$0" --save '' --appendonly no > >(
        while read -r line; do [[ $line == *'Ready to accept'* ]] && echo "$0"; done)
      """;

  /** How many requests a connection sends at once, and how many of each kind a turn has. */
  private record Load(int pipeline, int requests) {
    ServerTrial against(Callable<List<String>> command) {
      return new ServerTrial(command, port -> () -> takeTurn(port), TURNS);
    }

    private long takeTurn(int port) throws Exception {
      String command =
          "redis-benchmark -h 127.0.0.1 -p %s -t set,get -c 50 -P %s -n %s --csv"
              .formatted(port, pipeline, requests);
      Process client = new ProcessBuilder(command.split(" ", -1)).redirectErrorStream(true).start();
      String report = new String(client.getInputStream().readAllBytes(), UTF_8);
      Meter.check(
          client.waitFor() == 0 && report.contains("\"SET\"") && report.contains("\"GET\""),
          report);
      return 2L * requests;
    }
  }

  private CacheWorkloads() {}

  public static List<Workload> all() {
    return List.of(
        workload("cache", "SET and GET on 50 connections to the cache server", new Load(1, 15_000)),
        workload("cache-pipelined", "The same, 16 requests at a time", new Load(16, 80_000)));
  }

  private static Workload workload(String name, String title, Load load) {
    return new Workload(
        name,
        title,
        List.of("µs of the server's CPU"),
        1,
        Stream.of(
                ours("Dueloop", load.against(() -> ServerTrial.java(CARRY, CacheWorkloads.class))),
                ours(
                    "Dueloop, no JVM flag",
                    load.against(() -> ServerTrial.java(List.of(), CacheWorkloads.class))),
                peer("redis-server", load.against(CacheWorkloads::redis)))
            .map(contender -> contender.unless(CacheWorkloads::whyMissing))
            .toList());
  }

  /** Redis takes port 0 to mean no TCP, so it is given one that was free a moment ago. */
  private static List<String> redis() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, ANY_PORT.getAddress())) {
      return List.of("bash", "-c", REDIS, String.valueOf(free.getLocalPort()));
    }
  }

  private static Optional<String> whyMissing() {
    for (String program : List.of("redis-server", "redis-benchmark")) {
      try {
        new ProcessBuilder(program, "--version").start();
      } catch (IOException missing) {
        return Optional.of(
            program
                + " is not on the PATH. Install it, as with 'apt install redis-server' or 'brew install redis'.");
      }
    }
    return Optional.empty();
  }

  /** Runs the cache server, and prints its port. */
  public static void main(String[] arguments) throws Exception {
    System.out.println(
        Async.submit(EventLoop.create().start(), () -> new CacheServer(ANY_PORT).server.port())
            .get());
    System.in.readAllBytes(); // Until the client has gone.
    System.exit(0);
  }
}
