package io.dueloop.simulations;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** For {@code bin/bench agent [SCENARIO...]}: what one seed of each scenario costs. */
public final class ScenarioCost {
  private static final int SEEDS = Integer.getInteger("seeds", 20);

  private ScenarioCost() {}

  public static void main(String[] names) throws Exception {
    List<Scenarios> chosen =
        Stream.of(Scenarios.values())
            .filter(each -> names.length == 0 || List.of(names).contains(nameOf(each)))
            .toList();
    if (chosen.size() < names.length) {
      System.err.println(
          "Choose among " + Stream.of(Scenarios.values()).map(ScenarioCost::nameOf).toList() + ".");
      System.exit(2);
    }
    System.out.printf(
        "Milliseconds of CPU for a seed, over %d seeds: the median of the simulation's thread,%n"
            + "and in brackets the mean of the whole JVM, with its compilers and its collector.%n%n"
            + "%-10s %10s %18s %18s%n",
        SEEDS, "scenario", "first run", "without faults", "with faults");
    for (Scenarios scenario : chosen) {
      long first = scenario.withFaults(-1).cpu().toMillis();
      System.out.printf(
          "%-10s %10d %18s %18s%n",
          nameOf(scenario), first, cost(scenario, false), cost(scenario, true));
    }
  }

  private static String nameOf(Scenarios scenario) {
    return scenario.name().toLowerCase(Locale.ROOT);
  }

  private static String cost(Scenarios scenario, boolean faults) throws Exception {
    Duration before = cpuOfJvm();
    double[] millis = new double[SEEDS];
    for (int seed = 0; seed < SEEDS; seed++) {
      Scenarios.Played run = faults ? scenario.withFaults(seed) : scenario.withoutFaults(seed);
      millis[seed] = run.cpu().toNanos() / 1e6;
    }
    Arrays.sort(millis);
    return String.format(
        Locale.ROOT, "%.1f (%d)", millis[SEEDS / 2], cpuOfJvm().minus(before).toMillis() / SEEDS);
  }

  private static Duration cpuOfJvm() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }
}
