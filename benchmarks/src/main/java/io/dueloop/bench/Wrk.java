package io.dueloop.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Loads an {@link HttpServer} with the program wrk. */
final class Wrk {
  private static final Pattern REQUESTS = Pattern.compile("(\\d+) requests in ");
  private static final Pattern RATE = Pattern.compile("Requests/sec: +([\\d.]+)");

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

  /** Returns the server's CPU time and the elapsed time for each request, in microseconds. */
  static double[] against(HttpServer loop, NettyTransport transport) throws Exception {
    try (ServerProcess server =
        new ServerProcess(Trial.java(List.of(), HttpServer.class, loop.name(), transport.name()))) {
      // Twice, since connections that close and open make the JIT compile much of the server again.
      load(server, 2);
      load(server, 2);
      long before = server.cpuNanos();
      String report = load(server, 2);
      return new double[] {
        (server.cpuNanos() - before) / 1e3 / figure(REQUESTS, report), 1e6 / figure(RATE, report)
      };
    }
  }

  private static String load(ServerProcess server, int seconds) throws Exception {
    Process wrk =
        Trial.start(
            List.of("wrk", "-t1", "-c50", "-d" + seconds, "http://127.0.0.1:" + server.port + "/"));
    String report = new String(wrk.getInputStream().readAllBytes(), UTF_8);
    Meter.check(
        wrk.waitFor() == 0 && !report.contains("errors") && !report.contains("Non-2xx"), report);
    return report;
  }

  private static double figure(Pattern pattern, String report) {
    Matcher matcher = pattern.matcher(report);
    Meter.check(matcher.find(), report);
    return Double.parseDouble(matcher.group(1));
  }
}
