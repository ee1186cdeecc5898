package io.dueloop.bench.timers;

import io.dueloop.bench.harness.Results;
import io.dueloop.bench.harness.Workload;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** How the cost of cancelling and setting a timer grows with the number of timers, as SVG. */
public final class Chart {
  private static final List<String> COLOURS =
      List.of("#cf2b2b", "#5d6678", "#2f6fd0", "#17876b", "#b86e00");
  private static final int LEFT = 80;
  private static final int STEP = 125;
  private static final int RIGHT = LEFT + STEP * (TimerWorkloads.SCALES.size() - 1);

  private Chart() {}

  public static String of(List<Workload> workloads, Results results) {
    StringBuilder svg =
        new StringBuilder(
            """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 820 380" font-family="sans-serif" font-size="13">
        <rect width="820" height="380" fill="white"/>
        <text x="20" y="26" font-size="15" font-weight="bold">CPU time to cancel one timer and set another, by timers pending (less is better)</text>
        """);
    for (int nanos : List.of(30, 100, 300, 1_000, 3_000, 10_000, 30_000, 100_000)) {
      line(svg, "<path d=\"M%d %.1fH%d\" stroke=\"#e1e4ea\"/>", LEFT, y(nanos), RIGHT);
      line(
          svg,
          "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%,d ns</text>",
          LEFT - 8,
          y(nanos) + 4,
          nanos);
    }
    Map<String, List<String>> curves = new LinkedHashMap<>();
    for (int size : TimerWorkloads.SCALES) {
      int x = LEFT + STEP * TimerWorkloads.SCALES.indexOf(size);
      line(svg, "<text x=\"%d\" y=\"364\" text-anchor=\"middle\">%,d</text>", x, size);
      workloads.stream()
          .filter(each -> each.name().equals(TimerWorkloads.churnName(size)))
          .map(results::medians)
          .forEach(
              medians ->
                  medians.forEach(
                      (contender, figures) ->
                          curves
                              .computeIfAbsent(contender.name(), name -> new ArrayList<>())
                              .add(x + "," + Math.round(y(figures[0])))));
    }
    curves.values().removeIf(points -> points.size() < TimerWorkloads.SCALES.size());
    int index = 0;
    for (Map.Entry<String, List<String>> curve : curves.entrySet()) {
      String colour = COLOURS.get(index);
      line(
          svg,
          "<polyline points=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"%d\"/>",
          String.join(" ", curve.getValue()),
          colour,
          index == 0 ? 4 : 2);
      line(
          svg,
          "<text x=\"%d\" y=\"%d\" fill=\"%s\">— %s</text>",
          RIGHT + 16,
          70 + 22 * index++,
          colour,
          curve.getKey());
    }
    return svg.append("</svg>\n").toString();
  }

  private static double y(double nanos) {
    return 340 - 83 * Math.log10(nanos / 30);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static void line(StringBuilder svg, String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
