package io.dueloop.sim.internal.history;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.joining;

import io.dueloop.sim.internal.history.OrderSearch.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Picks the few operations that show a violation.
 *
 * <p>To delete operations for as long as the rest still fails would mislead: a read fails alone,
 * once its write is gone. So this takes the end of the order that came furthest, with the state
 * before it. No order of that part exists, or else the whole would have come further. It then drops
 * only operations that changed nothing, and only if the rest still fails at the same return.
 */
final class Witness {
  private static final int MOST_CHANGES = 6;
  private static final int MOST_SPARE_OVERLAPS = 3;
  private static final int MOST_SHOWN = 20;
  private static final int MOST_TRIALS = 200;
  private static final long STEPS_PER_TRIAL = 1_000_000;
  private static final long POSITIONS_PER_TRIAL = 50_000;

  private final Rules rules;
  private final OrderSearch search;
  private final List<Step> order;
  private final List<Operation> open;
  private final List<@Nullable Object> allowed;
  private final Operation unexplained;

  /** The step before which its output was last right, or -1. */
  private final int spoiler;

  /** The first step of the part, and the state before it. */
  private final int start;

  private final @Nullable Object state;
  private List<Operation> part = new ArrayList<>();
  private int trials;

  Witness(Rules rules, @Nullable Object initial, OrderSearch search) {
    this.rules = rules;
    this.search = search;
    order = search.furthestOrder();
    open = search.leftOpen();
    allowed = search.allowed();
    unexplained = open.get(0);
    int[] changes =
        IntStream.range(0, order.size()).filter(i -> order.get(i).changesState()).toArray();
    int spoiling = changes.length - 1;
    while (spoiling >= 0 && !isRightIn(order.get(changes[spoiling]).before())) {
      spoiling--;
    }
    spoiler = spoiling < 0 ? -1 : changes[spoiling];

    // Back to the last change that it cannot have missed, and to the one that it saw, if near.
    int earliest = Math.max(0, changes.length - MOST_CHANGES);
    int first = Math.max(0, changes.length - 1);
    while (first > earliest
        && order.get(changes[first]).operation().returned() > unexplained.called()) {
      first--;
    }
    if (spoiling >= earliest) {
      first = Math.min(first, Math.max(earliest, spoiling - 1));
    }
    start = changes.length == 0 ? 0 : changes[first];
    state = changes.length == 0 ? initial : order.get(start).before();
    choosePart();
  }

  private boolean isRightIn(@Nullable Object state) {
    return Objects.equals(rules.output(state, unexplained.input()), unexplained.output());
  }

  private void choosePart() {
    List<Operation> spare = new ArrayList<>();
    Set<Long> calls = new HashSet<>(); // The search may have reused an unknown one.
    for (Step step : order.subList(start, order.size())) {
      if (calls.add(step.operation().called())) {
        part.add(step.operation());
      }
      if (!step.changesState()) {
        spare.add(step.operation());
      }
    }
    Collections.reverse(spare); // The first to see a change is the one to keep.
    part.addAll(open);
    part.sort(comparingLong(Operation::called));
    spare.addAll(open.subList(Math.min(open.size(), 1 + MOST_SPARE_OVERLAPS), open.size()));
    drop(spare);
  }

  /** Drops all of these if it can, and else tries each half. */
  private void drop(List<Operation> spare) {
    if (spare.isEmpty() || trials++ >= MOST_TRIALS) {
      return;
    }
    Set<Long> calls = new HashSet<>();
    spare.forEach(operation -> calls.add(operation.called()));
    List<Operation> rest = part.stream().filter(each -> !calls.contains(each.called())).toList();
    OrderSearch trial = search.forPart(state, rest);
    if (trial.run(STEPS_PER_TRIAL, POSITIONS_PER_TRIAL) == OrderSearch.Result.VIOLATED
        && trial.leftOpen().get(0).called() == unexplained.called()) {
      part = rest;
    } else if (spare.size() > 1) {
      drop(spare.subList(0, spare.size() / 2));
      drop(spare.subList(spare.size() / 2, spare.size()));
    }
  }

  /**
   * The first line is the same for every violation, since a simulation tells by it whether two runs
   * have failed alike.
   *
   * @param count a sentence about all the operations of this key
   */
  NotLinearizableError explain(String count) {
    List<Operation> shown =
        new ArrayList<>(
            part.stream()
                .sorted(comparingLong(each -> Math.abs(each.called() - unexplained.called())))
                .limit(MOST_SHOWN)
                .sorted(comparingLong(Operation::called))
                .toList());
    StringBuilder text =
        new StringBuilder("The history is not linearizable.\n")
            .append(count)
            .append(" No order explains these, from the state ")
            .append(Operation.text(state))
            .append(start == 0 ? ":" : " that earlier ones can leave:");
    for (Operation operation : shown) {
      text.append("\n  ").append(operation);
      if (operation.called() == unexplained.called()) {
        text.append("   <- the model allows ").append(allowedOutputs()).append(lookAlike());
      }
    }
    if (part.size() > shown.size()) {
      text.append("\n  ... and ").append(part.size() - shown.size()).append(" more");
    }
    if (spoiler >= 0 && spoiler < start) {
      Operation operation = order.get(spoiler).operation();
      text.append("\nThat output was last right before:\n  ").append(operation);
      shown.add(operation);
      shown.sort(comparingLong(Operation::called));
    }
    return new NotLinearizableError(text.toString(), shown, unexplained);
  }

  /** For an allowed output that reads as the unexplained one does, such as 1L for 1. */
  private String lookAlike() {
    Object actual = unexplained.output();
    for (Object other : allowed) {
      if (actual != null && other != null && Objects.equals(actual.toString(), other.toString())) {
        return "; it reads the same, but the model's "
            + other.getClass().getName()
            + " does not equal this "
            + actual.getClass().getName();
      }
    }
    return "";
  }

  private String allowedOutputs() {
    return allowed.stream()
            .limit(OrderSearch.MOST_ALLOWED)
            .map(Operation::text)
            .collect(joining(" or "))
        + (allowed.size() > OrderSearch.MOST_ALLOWED ? ", among others" : "");
  }
}
