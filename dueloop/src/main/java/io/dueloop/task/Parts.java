package io.dueloop.task;

import io.dueloop.internal.Require;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What the calls that take many awaitables do with them first. */
final class Parts {
  private static final int NAMED = 5;

  private Parts() {}

  static <A extends Awaitable<?>> List<A> copy(Collection<? extends A> parts) {
    List<A> copy = new ArrayList<>(Require.given(parts, "parts"));
    copy.forEach(part -> Require.given(part, "part"));
    return copy;
  }

  /** Each once, in their order. */
  static Set<Cell<?>> cells(List<? extends Awaitable<?>> parts) {
    Set<Cell<?>> cells = new LinkedHashSet<>();
    for (Awaitable<?> part : parts) {
      cells.add(Cell.of(part));
    }
    return cells;
  }

  /** Names the first few that are pending. */
  static String describe(String quantifier, List<? extends Awaitable<?>> parts) {
    List<String> pending =
        cells(parts).stream()
            .filter(cell -> !cell.isDone())
            .limit(NAMED)
            .map(cell -> cell instanceof Gather ? "a gather" : cell.describe())
            .toList();
    return quantifier
        + " of "
        + parts.size()
        + (pending.isEmpty() ? "" : ", among them " + String.join(", ", pending));
  }
}
