package io.dueloop.bench.harness;

import io.dueloop.bench.harness.Workload.Contender;
import io.dueloop.bench.harness.Workload.Role;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One workload's results in Markdown, with a row for each contender. Beside each median stand the
 * least and the most of its trials. A ratio is the peer's cost over ours, so above 1 Dueloop is
 * cheaper.
 */
public final class Table {
  private Table() {}

  public static String of(Workload workload, Results results) {
    List<String> heading = new ArrayList<>(List.of("Contender"));
    workload.units().forEach(unit -> heading.addAll(List.of(unit, "spread")));
    workload.units().stream().limit(workload.compared()).forEach(unit -> heading.add("ratio"));
    heading.add("against");
    return "`%s`: %s\n\n".formatted(workload.name(), workload.title())
        + row(heading, heading.size())
        + "|---".repeat(heading.size())
        + "|\n"
        + results.medians(workload).entrySet().stream()
            .sorted(
                Comparator.comparingDouble(
                    entry -> entry.getKey().role() == Role.OURS ? 0 : entry.getValue()[0]))
            .map(
                entry ->
                    row(cells(workload, entry.getKey(), entry.getValue(), results), heading.size()))
            .collect(Collectors.joining());
  }

  private static List<String> cells(
      Workload workload, Contender contender, double[] medians, Results results) {
    List<String> cells = new ArrayList<>();
    cells.add(contender.role() == Role.FLOOR ? "(" + contender.name() + ")" : contender.name());
    for (int column = 0; column < workload.units().size(); column++) {
      if (column < medians.length) {
        double[] trials = results.sorted(workload, contender, column);
        cells.add(number(medians[column]));
        cells.add(number(trials[0]) + "-" + number(trials[trials.length - 1]));
      } else {
        cells.addAll(List.of("", ""));
      }
    }
    if (contender.role() == Role.OURS) {
      cells.addAll(ratios(workload, contender, medians, results));
    }
    return cells;
  }

  /** The ratios, and then whom they are against. */
  private static List<String> ratios(
      Workload workload, Contender contender, double[] medians, Results results) {
    List<String> cells = new ArrayList<>();
    results.medians(workload).entrySet().stream()
        .filter(
            peer ->
                contender.rival() == null
                    ? peer.getKey().role() == Role.PEER
                    : peer.getKey().name().equals(contender.rival()))
        .min(Comparator.comparingDouble(peer -> peer.getValue()[0]))
        .ifPresent(
            rival -> {
              for (int column = 0; column < workload.compared(); column++) {
                cells.add(number(rival.getValue()[column] / medians[column]) + "×");
              }
              cells.add(rival.getKey().name());
            });
    return cells;
  }

  private static String row(List<String> cells, int width) {
    return "| " + String.join(" | ", cells) + " |".repeat(width - cells.size() + 1) + "\n";
  }

  public static String figures(Workload workload, double[] figures) {
    return IntStream.range(0, figures.length)
        .mapToObj(column -> number(figures[column]) + " " + workload.units().get(column))
        .collect(Collectors.joining(" / "));
  }

  private static String number(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }
}
