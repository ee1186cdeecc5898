package io.dueloop.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class TableTest {
  private final Workload.Contender ours = Workload.Contender.ours("Dueloop", () -> new double[0]);
  private final Workload.Contender slow = Workload.Contender.peer("slow", () -> new double[0]);
  private final Workload.Contender fast = Workload.Contender.peer("fast", () -> new double[0]);
  private final Workload.Contender floor = Workload.Contender.floor("floor", () -> new double[0]);

  @Test
  void theRatioIsTheBestPeersMedianOverOursAndLeavesTheFloorOut() {
    Workload workload =
        new Workload("w", "Work", List.of("ns"), 1, List.of(ours, slow, fast, floor));
    Results results = new Results();
    for (double figure : new double[] {900, 100, 50}) {
      results.add(workload, ours, new double[] {figure});
      results.add(workload, slow, new double[] {figure * 4});
      results.add(workload, fast, new double[] {figure / 2});
      results.add(workload, floor, new double[] {figure / 10});
    }
    assertThat(Table.of(workload, results))
        .isEqualTo(
            """
            `w`: Work

            | Contender | ns | spread | ratio | against |
            |---|---|---|---|---|
            | Dueloop | 100 | 50-900 | 0.5× | fast |
            | (floor) | 10 | 5-90 | | |
            | fast | 50 | 25-450 | | |
            | slow | 400 | 200-3600 | | |
            """);
  }
}
