package io.dueloop.sim.internal.history;

import static java.util.Comparator.comparingLong;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Looks for an order of one key's operations that the model explains: the search of Wing and Gong,
 * with Lowe's memory of the positions that it has seen. It is used once.
 *
 * <p>An operation of unknown outcome may take effect at any time after its call, or never, so a few
 * dozen would swamp a plain search. These rules lose no order:
 *
 * <ul>
 *   <li>Of those with equal inputs, the earliest is used first.
 *   <li>One is used only if it makes a difference to an operation that could come next.
 *   <li>A position is dropped if it has been reached with a subset of them.
 * </ul>
 *
 * <p>The search goes on from the order that has come furthest, less a price for each unknown
 * operation. So it tries those last, and is never lost among their permutations while a small
 * change to the order would do.
 */
final class OrderSearch {
  /** How many completed operations the search would rather undo than use an unknown one. */
  private static final int PRICE_OF_UNKNOWN = 4;

  /** A position counts as one more for each so many ints that its arrays and its state take. */
  private static final int INTS_PER_POSITION = 32;

  private static final int STEPS_PER_RIVAL = 4;
  private static final int TURNS_PER_SIGN_OF_LIFE = 256;

  static final int MOST_ALLOWED = 6;

  enum Result {
    LINEARIZABLE,
    VIOLATED,
    TOO_HARD
  }

  /** What is tried after an order, in this sequence. */
  private enum Stage {
    COMPLETED,
    UNKNOWN_BEFORE_COMPLETED,
    UNKNOWN_BEFORE_UNKNOWN
  }

  /**
   * Where an order has come to.
   *
   * @param called how many completed operations are in the order or open
   * @param open those that could come next, by their returns, as indexes into {@link #completed}
   */
  @SuppressWarnings("ArrayRecordComponent") // It has its own equals.
  private record Position(int called, int[] open, @Nullable Object state) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Position that
          && called == that.called
          && Arrays.equals(open, that.open)
          && Objects.equals(state, that.state);
    }

    @Override
    public int hashCode() {
      return (called * 0x9E3779B1 + Arrays.hashCode(open)) * 0x9E3779B1 + Objects.hashCode(state);
    }
  }

  /** The start of an order: that of {@code before}, and then {@code last}. */
  private static final class Order {
    final @Nullable Order before;
    final @Nullable Operation last;
    final Position position;

    /** Indexes into {@link #unknown}. Orders share it, so it never changes. */
    final BitSet used;

    /** How many of its operations are unknown ones. */
    final int unknowns;

    /** The previous order that has reached the same position. */
    @Nullable Order rival;

    boolean isBeaten;
    Stage stage = Stage.COMPLETED;
    long rank;

    Order(@Nullable Order before, @Nullable Operation last, Position position, BitSet used) {
      this.before = before;
      this.last = last;
      this.position = position;
      this.used = used;
      unknowns =
          (before == null ? 0 : before.unknowns) + (last != null && last.isUnknown() ? 1 : 0);
    }
  }

  /** An operation in an order, and the states around it. */
  record Step(@Nullable Object before, Operation operation, @Nullable Object after) {
    boolean changesState() {
      return !Objects.equals(before, after);
    }
  }

  private final Rules rules;
  private final boolean reuses;

  /** By their calls. */
  private final List<Operation> completed;

  /** In groups of equal inputs. The groups, and the members of each, are sorted by their calls. */
  private final List<Operation> unknown = new ArrayList<>();

  /** Where each group begins, and then where the last one ends. */
  private final List<Integer> groups = new ArrayList<>(List.of(0));

  private final Map<Position, Order> seen = new HashMap<>();
  private final PriorityQueue<Order> queue = new PriorityQueue<>(comparingLong(each -> -each.rank));
  private final Set<@Nullable Object> allowed = new LinkedHashSet<>();
  private Order furthest;
  private long steps;
  private long positions;
  private int queued;

  /**
   * The operations are sorted by their calls.
   *
   * @param reuses whether an unknown operation may take effect again and again. Then it does not
   *     matter which have been used, which can be far quicker, but only a violation proves
   *     anything.
   */
  OrderSearch(Rules rules, @Nullable Object initial, List<Operation> operations, boolean reuses) {
    this.rules = rules;
    this.reuses = reuses;
    completed = operations.stream().filter(each -> !each.isUnknown()).toList();
    Map<@Nullable Object, List<Operation>> alike = new LinkedHashMap<>();
    for (Operation operation : operations) {
      if (operation.isUnknown()) {
        alike.computeIfAbsent(operation.input(), absent -> new ArrayList<>()).add(operation);
      }
    }
    for (List<Operation> group : alike.values()) {
      unknown.addAll(group);
      groups.add(unknown.size());
    }
    furthest = new Order(null, null, opening(0, new int[0], initial), new BitSet());
  }

  /** A search of the same sort, for a part of the operations. */
  OrderSearch forPart(@Nullable Object state, List<Operation> part) {
    return new OrderSearch(rules, state, part, reuses);
  }

  Result run(long mostSteps, long mostPositions) {
    offer(furthest);
    for (long turn = 1; !queue.isEmpty(); turn++) {
      if (turn % TURNS_PER_SIGN_OF_LIFE == 0) {
        rules.showProgress();
      }
      Order order = queue.remove();
      if (order.isBeaten) {
        continue;
      }
      if (order.position.open().length == 0) {
        return Result.LINEARIZABLE;
      }
      if (deadline(order) > deadline(furthest)) {
        furthest = order;
        allowed.clear();
      }
      // Each loop below gives up at the bound, so the bound is checked before the queue.
      if (order.stage == Stage.COMPLETED) {
        tryCompleted(order, mostPositions);
      } else {
        tryUnknown(order, mostSteps, mostPositions);
      }
      if (steps > mostSteps || positions > mostPositions) {
        return Result.TOO_HARD;
      }
    }
    return Result.VIOLATED;
  }

  private void tryCompleted(Order order, long mostPositions) {
    Position at = order.position;
    // The last to be offered is the first to be tried.
    for (int i = at.open().length - 1; i >= 0 && positions <= mostPositions; i--) {
      Operation operation = completed.get(at.open()[i]);
      if (fits(order, at.state(), i) && !hasEarlierTwin(at, i)) {
        int[] rest = Arrays.copyOf(at.open(), at.open().length - 1);
        System.arraycopy(at.open(), i + 1, rest, i, rest.length - i);
        Position next = opening(at.called(), rest, next(at.state(), operation));
        offer(new Order(order, operation, next, order.used));
      }
    }
    if (!unknown.isEmpty()) {
      enqueue(order, Stage.UNKNOWN_BEFORE_COMPLETED);
    }
  }

  /**
   * Whether an open operation that returns earlier has the same input and output. An order stays
   * valid if the two change places, so a crowd of equal reads is tried in one sequence only.
   */
  private boolean hasEarlierTwin(Position at, int place) {
    Operation operation = completed.get(at.open()[place]);
    for (int i = place - 1; i >= 0; i--) {
      steps++;
      Operation other = completed.get(at.open()[i]);
      if (Objects.equals(other.output(), operation.output())
          && Objects.equals(other.input(), operation.input())) {
        return true;
      }
    }
    return false;
  }

  private void tryUnknown(Order order, long mostSteps, long mostPositions) {
    Position at = order.position;
    int[] usable = usable(order);
    @Nullable Object[] states = new Object[usable.length];
    for (int i = 0; i < usable.length; i++) {
      states[i] = next(at.state(), unknown.get(usable[i]));
    }
    boolean isFirstTry = order.stage == Stage.UNKNOWN_BEFORE_COMPLETED;
    boolean anyIsLeft = false;
    for (int i = 0; i < usable.length && steps <= mostSteps && positions <= mostPositions; i++) {
      Object state = states[i];
      if (Objects.equals(state, at.state())) {
        continue;
      }
      if (isFirstTry ? mattersToCompleted(order, state) : mattersToUnknown(state, usable, states)) {
        BitSet used = (BitSet) order.used.clone();
        used.set(usable[i], !reuses);
        positions += used.size() / Integer.SIZE / INTS_PER_POSITION;
        Position next = new Position(at.called(), at.open(), state);
        offer(new Order(order, unknown.get(usable[i]), next, used));
      } else {
        anyIsLeft = true;
      }
    }
    if (isFirstTry && anyIsLeft) {
      enqueue(order, Stage.UNKNOWN_BEFORE_UNKNOWN);
    }
  }

  /** The first unused operation of each group, if it has been called in time. */
  private int[] usable(Order order) {
    long deadline = deadline(order);
    int[] usable = new int[groups.size()];
    int count = 0;
    for (int group = 0; group < groups.size() - 1; group++) {
      if (unknown.get(groups.get(group)).called() > deadline) {
        break;
      }
      steps++;
      int first = order.used.nextClearBit(groups.get(group));
      if (first < groups.get(group + 1) && unknown.get(first).called() < deadline) {
        usable[count++] = first;
      }
    }
    return Arrays.copyOf(usable, count);
  }

  /** Whether an open operation can do from {@code state} what it cannot from the order's own. */
  private boolean mattersToCompleted(Order order, @Nullable Object state) {
    Position at = order.position;
    for (int i = 0; i < at.open().length; i++) {
      Operation operation = completed.get(at.open()[i]);
      if (fits(order, state, i)
          && !(fits(order, at.state(), i)
              && Objects.equals(next(state, operation), next(at.state(), operation)))) {
        return true;
      }
    }
    return false;
  }

  /** Whether a second unknown operation leads from {@code state} to where it would not alone. */
  private boolean mattersToUnknown(@Nullable Object state, int[] usable, @Nullable Object[] alone) {
    for (int i = 0; i < usable.length; i++) {
      Object next = next(state, unknown.get(usable[i]));
      if (!Objects.equals(next, alone[i]) && !Objects.equals(next, state)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the model gives one of the order's open operations the output that it had. */
  private boolean fits(Order order, @Nullable Object state, int place) {
    steps++;
    Operation operation = completed.get(order.position.open()[place]);
    Object output = rules.output(state, operation.input());
    boolean fits = Objects.equals(output, operation.output());
    if (!fits
        && place == 0
        && allowed.size() <= MOST_ALLOWED
        && deadline(order) == deadline(furthest)) {
      allowed.add(output);
    }
    return fits;
  }

  private @Nullable Object next(@Nullable Object state, Operation operation) {
    steps++;
    return rules.next(state, operation.input());
  }

  /** Also opens the operations that were called before the first return of an open one. */
  private Position opening(int called, int[] open, @Nullable Object state) {
    long deadline = open.length == 0 ? Long.MAX_VALUE : completed.get(open[0]).returned();
    int end = called;
    while (end < completed.size() && completed.get(end).called() < deadline) {
      deadline = Math.min(deadline, completed.get(end++).returned());
    }
    int[] all = end == called ? open : Arrays.copyOf(open, open.length + end - called);
    for (int added = called; added < end; added++) {
      int i = open.length + added - called;
      for (; i > 0 && completed.get(all[i - 1]).returned() > completed.get(added).returned(); i--) {
        all[i] = all[i - 1];
      }
      all[i] = added;
    }
    steps += all.length;
    return new Position(end, all, state);
  }

  /** The return that the order has yet to get past. */
  private long deadline(Order order) {
    return completed.get(order.position.open()[0]).returned();
  }

  /** Of two orders at one position, that which has used only a part of the other's wins. */
  private void offer(Order order) {
    for (Order rival = seen.get(order.position); rival != null; rival = rival.rival) {
      steps += STEPS_PER_RIVAL + rival.used.size() / Long.SIZE;
      if (isSubset(rival.used, order.used)) {
        return;
      }
    }
    Order kept = order;
    for (Order rival = seen.put(order.position, order); rival != null; rival = rival.rival) {
      rival.isBeaten = isSubset(order.used, rival.used);
      if (!rival.isBeaten) {
        kept.rival = rival;
        kept = rival;
      }
    }
    kept.rival = null;
    positions +=
        1 + (order.position.open().length + intsOf(order.position.state())) / INTS_PER_POSITION;
    enqueue(order, Stage.COMPLETED);
  }

  /** A guess at the memory of a state that may grow, such as a log or a queue. */
  private static int intsOf(@Nullable Object state) {
    if (state instanceof CharSequence text) {
      return text.length() / Integer.BYTES;
    }
    if (state instanceof Map<?, ?> map) {
      return 2 * map.size();
    }
    return state instanceof Collection<?> items ? items.size() : 0;
  }

  private static boolean isSubset(BitSet some, BitSet all) {
    for (int i = some.length() - 1; i >= 0; i = some.previousSetBit(i - 1)) {
      if (!all.get(i)) {
        return false;
      }
    }
    return true;
  }

  /** Of orders with the same score, the latest comes first. */
  private void enqueue(Order order, Stage stage) {
    int unknowns =
        order.unknowns
            + switch (stage) {
              case COMPLETED -> 0;
              case UNKNOWN_BEFORE_COMPLETED -> 1;
              case UNKNOWN_BEFORE_UNKNOWN -> 2;
            };
    long score =
        order.position.called() - order.position.open().length - (long) PRICE_OF_UNKNOWN * unknowns;
    order.stage = stage;
    order.rank = (score << Integer.SIZE) + queued++;
    queue.add(order);
  }

  /** After a violation: the order that came furthest. */
  List<Step> furthestOrder() {
    List<Step> order = new ArrayList<>();
    for (Order at = furthest; at.before != null && at.last != null; at = at.before) {
      order.add(new Step(at.before.position.state(), at.last, at.position.state()));
    }
    Collections.reverse(order);
    return order;
  }

  /** What could have come next after the furthest order. None has got past the first's return. */
  List<Operation> leftOpen() {
    return Arrays.stream(furthest.position.open()).mapToObj(completed::get).toList();
  }

  /** After a violation: outputs that would have done for the first of {@link #leftOpen}. */
  List<@Nullable Object> allowed() {
    return new ArrayList<>(allowed);
  }
}
