package io.dueloop.bench;

import io.dueloop.bench.harness.Machine;
import io.dueloop.bench.harness.Python;
import io.dueloop.bench.harness.Results;
import io.dueloop.bench.harness.ServerTrial;
import io.dueloop.bench.harness.Table;
import io.dueloop.bench.harness.Workload;
import io.dueloop.bench.harness.Workload.Contender;
import io.dueloop.bench.timers.Chart;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Runs the contenders of each workload in turns, and prints the medians and their spread. */
final class Bench {
  private static final int RUNS = Integer.getInteger("runs", 3);
  private static final Pattern ONLY = Pattern.compile(System.getProperty("only", ""));

  private Bench() {}

  public static void main(String[] names) throws Exception {
    List<Workload> all = Workloads.all();
    List<Workload> chosen = new ArrayList<>(names.length == 0 ? all : List.of());
    for (String name : names) {
      if (!chosen.addAll(
          all.stream().filter(each -> (each.name() + "-").startsWith(name + "-")).toList())) {
        usage(all, name);
      }
    }
    if (Python.loops().isEmpty()) {
      System.err.println(
          "To add asyncio and uvloop, set PYTHON to an interpreter that has uvloop.");
    }
    Results results = new Results();
    for (Workload workload : chosen) {
      List<Contender> contenders = runnable(workload);
      for (int run = 1; run <= RUNS; run++) {
        List<double[]> together = runServers(contenders);
        for (int i = 0; i < contenders.size(); i++) {
          Contender contender = contenders.get(i);
          System.err.printf("%s, run %d of %d, %s: ", workload.name(), run, RUNS, contender.name());
          double[] figures =
              together.isEmpty()
                  ? Trial.fork(workload, contender)
                  : Arrays.copyOf(together.get(i), workload.units().size());
          System.err.println(Table.figures(workload, figures));
          results.add(workload, contender, figures);
        }
      }
    }
    System.out.println(Machine.describe() + " Each figure is the median of " + RUNS + " trials.");
    chosen.forEach(workload -> System.out.print("\n" + Table.of(workload, results)));
    String chart = System.getProperty("chart");
    if (chart != null) {
      Files.writeString(Path.of(chart), Chart.of(all, results));
    }
  }

  /** Returns no figures unless the contenders are servers, which run together. */
  private static List<double[]> runServers(List<Contender> contenders) throws Exception {
    if (contenders.isEmpty() || !(contenders.get(0).measure() instanceof ServerTrial)) {
      return List.of();
    }
    return ServerTrial.together(
        contenders.stream().map(each -> (ServerTrial) each.measure()).toList());
  }

  /** The contenders that were asked for and can run here. It says why the others cannot. */
  private static List<Contender> runnable(Workload workload) {
    List<Contender> runnable = new ArrayList<>();
    for (Contender contender : workload.contenders()) {
      if (ONLY.matcher(contender.name()).find()) {
        contender
            .obstacle()
            .get()
            .ifPresentOrElse(
                why ->
                    System.err.printf(
                        "%s, %s is left out: %s%n", workload.name(), contender.name(), why),
                () -> runnable.add(contender));
      }
    }
    return runnable;
  }

  private static void usage(List<Workload> all, String asked) {
    boolean help = asked.equals("-h") || asked.equals("--help");
    System.err.println(
        help
            ? "Usage: bin/bench [WORKLOAD...]"
            : "There is no workload '" + asked + "'. Choose from:");
    all.forEach(each -> System.err.printf("  %-17s %s%n", each.name(), each.title()));
    System.err.printf(
        "  %-17s %s%n", "bugs [BUG...]", "How soon the simulation finds planted bugs");
    System.err.println("In JAVA_OPTS: -Druns=COUNT, -Donly=CONTENDER|..., -Dchart=FILE.svg");
    System.exit(help ? 0 : 2);
  }
}
