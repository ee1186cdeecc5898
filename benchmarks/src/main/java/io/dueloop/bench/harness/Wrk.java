package io.dueloop.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A load of HTTP requests from the program wrk.
 *
 * @param script Lua that shapes the requests, or empty
 */
public record Wrk(int connections, String path, String script) {
  private static final Pattern REQUESTS = Pattern.compile("(\\d+) requests in ");

  /** With wrk on one of two cores, a server's JIT compiler is busy for its first 8 s or so. */
  private static final int TURNS = 10;

  public static Optional<String> whyMissing() {
    try {
      new ProcessBuilder("wrk", "--version").start();
      return Optional.empty();
    } catch (IOException missing) {
      return Optional.of(
          "wrk is not on the PATH. Install it, as with 'apt install wrk' or 'brew install wrk'.");
    }
  }

  /** The command starts a server that prints its port. */
  public ServerTrial against(List<String> command) {
    return new ServerTrial(() -> command, port -> () -> takeTurn(port), TURNS);
  }

  /** A second is the shortest run that wrk has. */
  private long takeTurn(int port) throws Exception {
    List<String> command = new ArrayList<>(List.of("wrk", "-t1", "-c" + connections, "-d1"));
    Path lua = Files.writeString(Files.createTempFile("wrk", ".lua"), script);
    try {
      command.addAll(List.of("-s", lua.toString(), "http://127.0.0.1:" + port + path));
      Process wrk = Processes.start(command);
      String report = new String(wrk.getInputStream().readAllBytes(), UTF_8);
      Matcher requests = REQUESTS.matcher(report);
      Meter.check(
          wrk.waitFor() == 0
              && requests.find()
              && !report.contains("errors")
              && !report.contains("Non-2xx"),
          report);
      return Long.parseLong(requests.group(1));
    } finally {
      Files.delete(lua);
    }
  }
}
