package io.dueloop.bench.harness;

import io.dueloop.bench.harness.Workload.Contender;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The figures of all trials so far. */
public final class Results {
  private final Map<List<String>, List<double[]>> trials = new HashMap<>();

  public void add(Workload workload, Contender contender, double[] figures) {
    trials
        .computeIfAbsent(List.of(workload.name(), contender.name()), key -> new ArrayList<>())
        .add(figures);
  }

  /** One figure of each of the contender's trials, in rising order. */
  double[] sorted(Workload workload, Contender contender, int column) {
    return trials.getOrDefault(List.of(workload.name(), contender.name()), List.of()).stream()
        .mapToDouble(run -> run[column])
        .sorted()
        .toArray();
  }

  /** The medians of each contender that has run, in the workload's order. */
  public Map<Contender, double[]> medians(Workload workload) {
    Map<Contender, double[]> medians = new LinkedHashMap<>();
    for (Contender contender : workload.contenders()) {
      List<double[]> runs = trials.get(List.of(workload.name(), contender.name()));
      if (runs != null) {
        medians.put(
            contender,
            IntStream.range(0, runs.get(0).length)
                .mapToDouble(column -> Meter.quantile(sorted(workload, contender, column), 0.5))
                .toArray());
      }
    }
    return medians;
  }
}
