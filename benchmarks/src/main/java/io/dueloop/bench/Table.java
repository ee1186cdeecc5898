package io.dueloop.bench;

import io.dueloop.bench.Workload.Contender;
import io.dueloop.bench.Workload.Role;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The results in Markdown. A ratio is the peer's cost over ours, so above 1 Dueloop is cheaper. */
final class Table {
  private Table() {}

  static String of(List<Workload> workloads, Results results) {
    StringBuilder table =
        new StringBuilder("| Workload | Dueloop | Ratio | Peers |\n|---|---|---|---|\n");
    for (Workload workload : workloads) {
      Map<Contender, double[]> medians = results.medians(workload);
      StringJoiner ours = new StringJoiner("<br>");
      StringJoiner ratios = new StringJoiner("<br>");
      StringJoiner peers = new StringJoiner("<br>");
      medians.entrySet().stream()
          .sorted(
              Comparator.comparingDouble(
                  entry -> entry.getKey().role() == Role.OURS ? 0 : entry.getValue()[0]))
          .forEach(
              entry -> {
                Contender contender = entry.getKey();
                if (contender.role() == Role.OURS) {
                  String variant = contender.name().replaceFirst("Dueloop(, )?", "");
                  ours.add(
                      (variant.isEmpty() ? "" : variant + ": ")
                          + figures(workload, entry.getValue()));
                  ratios.add(ratios(workload, contender, entry.getValue(), medians));
                } else {
                  String line =
                      contender.name()
                          + ": "
                          + Arrays.stream(entry.getValue())
                              .mapToObj(Table::number)
                              .collect(Collectors.joining(" / "));
                  peers.add(contender.role() == Role.FLOOR ? "(" + line + ")" : line);
                }
              });
      table.append(
          "| `%s`: %s | %s | %s | %s |\n"
              .formatted(workload.name(), workload.title(), ours, ratios, peers));
    }
    return table.toString();
  }

  private static String ratios(
      Workload workload, Contender contender, double[] figures, Map<Contender, double[]> medians) {
    return medians.entrySet().stream()
        .filter(
            peer ->
                contender.rival() == null
                    ? peer.getKey().role() == Role.PEER
                    : peer.getKey().name().equals(contender.rival()))
        .min(Comparator.comparingDouble(peer -> peer.getValue()[0]))
        .map(
            rival ->
                IntStream.range(0, workload.compared())
                    .mapToObj(
                        column -> "**" + number(rival.getValue()[column] / figures[column]) + "×**")
                    .collect(Collectors.joining(" / ", "", " " + rival.getKey().name())))
        .orElse("");
  }

  static String figures(Workload workload, double[] figures) {
    return IntStream.range(0, figures.length)
        .mapToObj(column -> number(figures[column]) + " " + workload.units().get(column))
        .collect(Collectors.joining(" / "));
  }

  private static String number(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }
}
