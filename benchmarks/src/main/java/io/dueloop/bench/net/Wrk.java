package io.dueloop.bench.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.bench.harness.Meter;
import io.dueloop.bench.harness.Processes;
import io.dueloop.bench.harness.ServerTrial;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Loads an {@link HttpServer} with the program wrk. */
final class Wrk {
  private static final Pattern REQUESTS = Pattern.compile("(\\d+) requests in ");
  private static final int TURNS = 4;

  private Wrk() {}

  static Optional<String> whyMissing() {
    try {
      new ProcessBuilder("wrk", "--version").start();
      return Optional.empty();
    } catch (IOException missing) {
      return Optional.of(
          "wrk is not on the PATH. Install it, as with 'apt install wrk' or 'brew install wrk'.");
    }
  }

  static ServerTrial against(HttpServer loop, NettyTransport transport) {
    return new ServerTrial(
        () -> ServerTrial.java(List.of(), HttpServer.class, loop.name(), transport.name()),
        port -> () -> takeTurn(port),
        TURNS);
  }

  /** A second is the shortest run that wrk has. */
  private static long takeTurn(int port) throws Exception {
    Process wrk =
        Processes.start(List.of("wrk", "-t1", "-c50", "-d1", "http://127.0.0.1:" + port + "/"));
    String report = new String(wrk.getInputStream().readAllBytes(), UTF_8);
    Matcher requests = REQUESTS.matcher(report);
    Meter.check(
        wrk.waitFor() == 0
            && requests.find()
            && !report.contains("errors")
            && !report.contains("Non-2xx"),
        report);
    return Long.parseLong(requests.group(1));
  }
}
