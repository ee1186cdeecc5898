package io.dueloop.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPInputStream;

/** The program behind {@code bin/conformance}. */
final class Replay {
  private final PrintStream out;
  private final TaskThreads threads;
  private int passed;
  private int failed;

  private Replay(PrintStream out, TaskThreads threads) {
    this.threads = threads;
    this.out = out;
  }

  public static void main(String[] files) {
    String asked = System.getenv("TASK_THREADS");
    try (EventLoop probe =
        asked == null
            ? EventLoop.create()
            : EventLoop.builder()
                .taskThreads(TaskThreads.valueOf(asked.toUpperCase(Locale.ROOT)))
                .build()) {
      System.exit(run(List.of(files), probe.taskThreads(), System.out));
    } catch (IllegalArgumentException e) {
      System.err.println("TASK_THREADS must be carried, virtual or platform. " + e.getMessage());
      System.exit(2);
    }
  }

  /** Returns the exit status. */
  static int run(List<String> files, TaskThreads threads, PrintStream out) {
    if (files.isEmpty()) {
      out.println("Usage: bin/conformance FILE...   (JSON Lines, plain or .gz)");
      return 2;
    }
    Replay replay = new Replay(out, threads);
    files.forEach(replay::replayFile);
    out.println(replay.passed + " passed, " + replay.failed + " failed");
    return replay.failed == 0 ? 0 : 1;
  }

  private void replayFile(String file) {
    int before = passed + failed;
    try (InputStream bytes = Files.newInputStream(Path.of(file));
        BufferedReader lines =
            new BufferedReader(
                new InputStreamReader(
                    file.endsWith(".gz") ? new GZIPInputStream(bytes) : bytes, UTF_8))) {
      int number = 1;
      for (String line = lines.readLine(); line != null; line = lines.readLine(), number++) {
        if (!line.isBlank()) {
          replayLine(file + ":" + number, line);
        }
      }
    } catch (IOException e) {
      fail(file, "cannot be read: " + e);
    }
    if (passed + failed == before) {
      fail(file, "holds no scenario");
    }
  }

  private void replayLine(String place, String line) {
    try {
      Scenario scenario = Scenario.parse(line);
      scenario
          .replay(threads)
          .ifPresentOrElse(
              difference -> fail(place, scenario.name() + ": " + difference), () -> passed++);
    } catch (RuntimeException e) {
      fail(place, "is not a scenario, as one line of JSON in UTF-8: " + e.getMessage());
    }
  }

  private void fail(String place, String what) {
    failed++;
    out.println(place + ": " + what);
  }
}
