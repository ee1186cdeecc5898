package io.dueloop.sim.internal.history;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks a history, key by key. The Javadoc of {@code History} states these bounds. */
public final class Checker {
  /** One search, and its bounds. */
  private record Attempt(boolean reuses, long steps, long positions) {}

  /** A short search settles most keys. The second shows some violations that the third cannot. */
  private static final List<Attempt> ATTEMPTS =
      List.of(
          new Attempt(false, 20_000_000, 100_000),
          new Attempt(true, 20_000_000, 100_000),
          new Attempt(false, 160_000_000, 1_000_000));

  private static final long MORE_STEPS_PER_OPERATION = 2_000;
  private static final long MORE_POSITIONS_PER_OPERATION = 20;

  private Checker() {}

  /** The operations are sorted by their calls. */
  public static void check(Rules model, @Nullable Object initial, List<Operation> history) {
    Rules rules = new CheckedRules(model, initial);
    Map<@Nullable Object, List<Operation>> byKey = new LinkedHashMap<>();
    for (Operation operation : history) {
      byKey.computeIfAbsent(rules.key(operation.input()), key -> new ArrayList<>()).add(operation);
    }
    IllegalStateException refusal = null;
    for (Map.Entry<@Nullable Object, List<Operation>> entry : byKey.entrySet()) {
      IllegalStateException tooHard = checkKey(rules, initial, entry.getKey(), entry.getValue());
      refusal = refusal == null ? tooHard : refusal;
    }
    if (refusal != null) {
      throw refusal;
    }
  }

  /** Throws a violation, and returns a refusal. */
  private static @Nullable IllegalStateException checkKey(
      Rules rules, @Nullable Object initial, @Nullable Object key, List<Operation> operations) {
    Operation obstacle = operations.get(0);
    for (Attempt attempt : ATTEMPTS) {
      OrderSearch search = new OrderSearch(rules, initial, operations, attempt.reuses());
      OrderSearch.Result result =
          search.run(
              attempt.steps() + MORE_STEPS_PER_OPERATION * operations.size(),
              attempt.positions() + MORE_POSITIONS_PER_OPERATION * operations.size());
      if (result == OrderSearch.Result.VIOLATED) {
        throw new Witness(rules, initial, search).explain(count(key, operations));
      }
      if (result == OrderSearch.Result.LINEARIZABLE && !attempt.reuses()) {
        return null;
      }
      obstacle = search.leftOpen().get(0);
    }
    return new IllegalStateException(
        "The history is too hard to check, so it may or may not be linearizable.\n"
            + count(key, operations)
            + " Within the bound that History.assertLinearizable states, no order was found that explains:\n  "
            + obstacle
            + "\nSpread the operations over more keys with Model.key, run fewer at once, call failed() on those that surely had no effect, or retry each until its outcome is known. States need equals and hashCode.");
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
