package io.dueloop.sim.internal.history;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks a history, key by key. The Javadoc of {@code History} states these bounds. */
public final class Checker {
  private static final long MOST_STEPS = 200_000_000;
  private static final long MORE_STEPS_PER_OPERATION = 2_000;
  private static final long MOST_POSITIONS = 1_000_000;
  private static final long MORE_POSITIONS_PER_OPERATION = 20;

  private Checker() {}

  /** The operations are sorted by their calls. */
  public static void check(Rules rules, @Nullable Object initial, List<Operation> history) {
    Map<@Nullable Object, List<Operation>> byKey = new LinkedHashMap<>();
    for (Operation operation : history) {
      byKey.computeIfAbsent(rules.key(operation.input()), key -> new ArrayList<>()).add(operation);
    }
    IllegalStateException refusal = null;
    for (Map.Entry<@Nullable Object, List<Operation>> entry : byKey.entrySet()) {
      List<Operation> operations = entry.getValue();
      long steps = MOST_STEPS + MORE_STEPS_PER_OPERATION * operations.size();
      long positions = MOST_POSITIONS + MORE_POSITIONS_PER_OPERATION * operations.size();
      OrderSearch search = new OrderSearch(rules, initial, operations);
      OrderSearch.Result result = search.run(steps, positions);
      if (result == OrderSearch.Result.VIOLATED) {
        throw new Witness(rules, initial, search).explain(count(entry.getKey(), operations));
      }
      if (result == OrderSearch.Result.TOO_HARD && refusal == null) {
        refusal =
            new IllegalStateException(
                "The history is too hard to check, so it may or may not be linearizable.\n"
                    + count(entry.getKey(), operations)
                    + " Their search has passed its bound of "
                    + steps
                    + " steps or "
                    + positions
                    + " positions.\nSpread the operations over more keys with Model.key, run fewer at once, call failed() on those that surely had no effect, or retry each until its outcome is known. States need equals and hashCode.");
      }
    }
    if (refusal != null) {
      throw refusal;
    }
  }

  private static String count(@Nullable Object key, List<Operation> operations) {
    return ("".equals(key) ? "It" : "The key " + Operation.text(key))
        + " has "
        + operations.size()
        + (operations.size() == 1 ? " operation, " : " operations, ")
        + operations.stream().filter(Operation::isUnknown).count()
        + " of unknown outcome.";
  }
}
