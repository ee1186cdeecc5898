package io.dueloop.examples.bugs;

import static java.util.Objects.requireNonNull;

import io.dueloop.sim.Simulation;
import io.dueloop.sim.SimulationFailure;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * {@code bin/bench bugs}: searches for each bug from several first seeds, and prints the medians.
 */
final class BugHunt {
  private static final String FIRST_SEED = "dueloop.sim.seed";
  private static final String THREADS = "dueloop.sim.threads";
  private static final Pattern RUN = Pattern.compile("Run (\\d+) of the search has failed");
  private static final int MOST_SEEDS = 10_000;

  /** One search. {@code seconds} includes the shrinking, and {@code failure} is null for a miss. */
  record Result(int seeds, double seconds, SimulationFailure failure) {
    int faults() {
      return requireNonNull(failure).faults().size();
    }

    /** The claim or the exception's message, without the details of this seed. */
    String symptom() {
      SimulationFailure found = requireNonNull(failure);
      Throwable cause = found.getCause();
      String text = String.valueOf((cause == null ? found : cause).getMessage());
      String line = text.lines().findFirst().orElse("");
      return cause == null || cause instanceof AssertionError
          ? line.replaceFirst(cause == null ? ", at .*" : ":.*|\\.$", "")
          : cause.getClass().getSimpleName() + ": " + line;
    }
  }

  private BugHunt() {}

  /** The folder of the examples, and then the bugs to look for. */
  public static void main(String[] args) throws Exception {
    List<String> asked = List.of(args).subList(1, args.length);
    List<String> labels = Stream.of(Bug.values()).map(Bug::label).toList();
    int searches = Integer.getInteger("runs", 5);
    if (!labels.containsAll(asked) || searches < 1) {
      System.err.println("Usage: bin/bench bugs [BUG...], where BUG is one of:");
      labels.forEach(label -> System.err.println("  " + label));
      System.err.printf(
          "In JAVA_OPTS: -Druns=SEARCHES, -D%s=FIRST, -Ddueloop.sim.seeds=MOST, -D%s=CORES%n",
          FIRST_SEED, THREADS);
      System.exit(asked.equals(List.of("--help")) || asked.equals(List.of("-h")) ? 0 : 2);
    }
    System.getProperties()
        .putIfAbsent(THREADS, Integer.toString(Runtime.getRuntime().availableProcessors()));
    long first = Long.getLong(FIRST_SEED, 0);
    System.out.println(
        "| Bug | Found | Seeds | Most seeds | Seconds | Faults | Most faults | First found as |");
    System.out.println("|---|--:|--:|--:|--:|--:|--:|---|");
    for (Bug bug : Bug.values()) {
      if (asked.isEmpty() || asked.contains(bug.label())) {
        Simulation.Scenario scenario = BuggySystem.scenario(Path.of(args[0]), bug);
        List<Result> results = new ArrayList<>();
        for (int i = 0; i < searches; i++) {
          System.setProperty(FIRST_SEED, Long.toString(first + i * 1_000_000L));
          results.add(search(scenario, MOST_SEEDS));
        }
        print(bug, results);
      }
    }
  }

  static Result search(Simulation.Scenario scenario, int mostSeeds) {
    long start = System.nanoTime();
    try {
      return new Result(Simulation.explore(mostSeeds, scenario).runs(), secondsSince(start), null);
    } catch (SimulationFailure failure) {
      Matcher run = RUN.matcher(requireNonNull(failure.getMessage()));
      if (!run.find()) {
        // No run has failed: the search has only missed a claim of sometimes.
        return new Result(mostSeeds, secondsSince(start), null);
      }
      return new Result(Integer.parseInt(run.group(1)), secondsSince(start), failure);
    }
  }

  /** A search that missed counts with all the seeds that it tried. */
  private static void print(Bug bug, List<Result> all) {
    List<Result> found = all.stream().filter(result -> result.failure() != null).toList();
    System.out.printf(
        Locale.ROOT,
        "| `%s` | %d of %d | %,.0f | %,.0f | %.1f | %.0f | %.0f | %s |%n",
        bug.label(),
        found.size(),
        all.size(),
        median(all, Result::seeds),
        most(all, Result::seeds),
        median(all, Result::seconds),
        median(found, Result::faults),
        most(found, Result::faults),
        found.isEmpty() ? "" : found.get(0).symptom());
  }

  private static double median(List<Result> results, ToDoubleFunction<Result> figure) {
    return results.stream()
        .mapToDouble(figure)
        .sorted()
        .skip(results.size() / 2)
        .findFirst()
        .orElse(Double.NaN);
  }

  private static double most(List<Result> results, ToDoubleFunction<Result> figure) {
    return results.stream().mapToDouble(figure).max().orElse(Double.NaN);
  }

  private static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }
}
