package io.dueloop.simulations.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.examples.CommandLine;
import io.dueloop.sim.Report;
import io.dueloop.sim.Simulation;
import io.dueloop.sim.SimulationFailure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Searches a release of ZooKeeper for lost data. It takes the folder of that release's jars, whose
 * name is the version, and perhaps a number of seeds. With no number it keeps to about a minute,
 * and first replays the failure that is known for that release, if there is one.
 */
final class SimulateZooKeeper {
  /** The rest of the minute is for the JVM's start, and for the last seed. */
  private static final Duration SHORT_SEARCH = Duration.ofSeconds(45);

  private final long started = System.nanoTime();
  private final String version;
  private final ZooKeeperScenario scenario;

  private SimulateZooKeeper(Path release) throws IOException {
    version = String.valueOf(release.getFileName());
    scenario = new ZooKeeperScenario(release);
  }

  public static void main(String[] args) {
    CommandLine.require(
        args.length == 1 || (args.length == 2 && args[1].matches("[1-9][0-9]{0,8}")),
        "simulate-zookeeper [RELEASE [SEEDS]]");
    CommandLine.explainFailure(
        () -> new SimulateZooKeeper(Path.of(args[0])).run(args.length == 2 ? args[1] : null));
  }

  private void run(@Nullable String seeds) throws IOException {
    try {
      if (seeds != null) {
        search(Integer.parseInt(seeds), seeds + " seeds");
        return;
      }
      replayKnownFailure();
      long left = Math.max(1, SHORT_SEARCH.minus(elapsed()).toSeconds());
      System.setProperty("dueloop.sim.seconds", Long.toString(left));
      search(1, left + " s");
    } catch (SimulationFailure failure) {
      System.out.println(failure.getMessage());
      System.out.println("\nZooKeeper " + version + " has failed, in " + seconds() + ".");
    }
  }

  private void replayKnownFailure() throws IOException {
    try (InputStream token = SimulateZooKeeper.class.getResourceAsStream(version + ".token")) {
      if (token != null) {
        System.out.println("== Replaying a failure that a search has found in " + version);
        Simulation.replay(new String(token.readAllBytes(), UTF_8).strip(), scenario);
        System.out.println("It passes here: a token depends on the build of the JDK.");
      }
    }
  }

  private void search(int seeds, String howLong) {
    System.out.println("== Searching ZooKeeper " + version + " for " + howLong);
    Report report = Simulation.explore(seeds, scenario);
    System.out.printf(
        Locale.ROOT,
        "%,d seeds pass, in %s and %,d simulated seconds. Seeds in which it held: %s%nFaults that struck: %s%n",
        report.runs(),
        seconds(),
        report.virtualTime().toSeconds(),
        report.sometimes(),
        report.faults());
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - started);
  }

  private String seconds() {
    return elapsed().toSeconds() + " s";
  }
}
