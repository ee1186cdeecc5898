package io.dueloop.sim.internal.report;

import io.dueloop.internal.page.PageTemplate;
import io.dueloop.sim.internal.run.Outcome;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Writes the page of a failure. */
final class Diagram {
  private static final PageTemplate TEMPLATE =
      new PageTemplate(
          name -> Diagram.class.getResourceAsStream(name),
          List.of(
              "model.js",
              "scale.js",
              "labels.js",
              "operations.js",
              "diagram.js",
              "list.js",
              "finder.js",
              "page.js"));

  private Diagram() {}

  /**
   * Returns the file. If it cannot be written, that is said on standard error, and hides no
   * failure.
   */
  static Path write(String headline, String details, Outcome outcome) {
    Path folder =
        Path.of(System.getProperty("dueloop.sim.dir", System.getProperty("java.io.tmpdir")))
            .toAbsolutePath();
    try {
      Path file = Files.createTempFile(Files.createDirectories(folder), "dueloop-sim-", ".html");
      try (Writer out = Files.newBufferedWriter(file)) {
        TEMPLATE.write(out, () -> new DiagramJson(out).write(headline, details, outcome));
      }
      return file;
    } catch (IOException e) {
      System.err.println(
          "Could not write the simulation's diagram to "
              + folder
              + ": "
              + e
              + ". Choose another folder with -Ddueloop.sim.dir.");
      return folder;
    }
  }
}
