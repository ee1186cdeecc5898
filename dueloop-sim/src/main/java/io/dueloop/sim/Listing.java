package io.dueloop.sim;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.sim.internal.events.Happening;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** Writes the page of a failure: its verdict, its faults and its events, all as text. */
final class Listing {
  private Listing() {}

  /**
   * Returns the file. If it cannot be written, that is said on standard error, and hides no
   * failure.
   */
  static Path write(String verdict, String token, List<Fault> faults, List<Happening> events) {
    Path folder =
        Path.of(System.getProperty("dueloop.sim.dir", System.getProperty("java.io.tmpdir")))
            .toAbsolutePath();
    String page =
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>A failed simulation</title>\n"
            + block("Failure", List.of(verdict))
            + block("Token", List.of(token))
            + block("Faults", faults)
            + block("Events", events);
    try {
      Path file = Files.createTempFile(Files.createDirectories(folder), "dueloop-sim-", ".html");
      return Files.write(file, page.getBytes(UTF_8));
    } catch (IOException e) {
      System.err.println(
          "Could not write the simulation's events to "
              + folder
              + ": "
              + e
              + ". Choose another folder with -Ddueloop.sim.dir.");
      return folder;
    }
  }

  private static String block(String heading, List<?> lines) {
    return lines.stream()
        .map(
            line -> line.toString().replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))
        .collect(Collectors.joining("\n", "<h2>" + heading + "</h2>\n<pre>", "</pre>\n"));
  }
}
