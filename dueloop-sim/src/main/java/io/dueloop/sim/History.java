package io.dueloop.sim;

import static java.util.Objects.requireNonNull;

import io.dueloop.sim.internal.history.Checker;
import io.dueloop.sim.internal.history.Operation;
import io.dueloop.sim.internal.history.Rules;
import io.dueloop.sim.internal.run.Caller;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Records what clients asked and were told, and checks that it is <em>linearizable</em>: that each
 * operation could have taken effect at one instant between its call and its return, on a single
 * copy that behaves as a {@link Model} does.
 *
 * <p>Call {@link #begin} before each request, and {@link Call#ok} with its answer. After an error
 * that leaves the outcome unknown, call nothing. At the end, call {@link #assertLinearizable}.
 *
 * <p>The order of the calls to {@link #begin} and {@link Call#ok} is the order in time, so no clock
 * is read. Any thread may use it, and no method suspends. It works without a simulation too. In
 * one, make it in the scenario, so that each run has its own; what a host's code records after the
 * host has crashed does not count.
 *
 * @param <I> what an operation asks
 * @param <O> what it answers
 */
public final class History<I, O extends @Nullable Object> {
  /**
   * How a single copy behaves. Inputs, states, outputs and keys are values: they never change, and
   * are compared by {@code equals} and {@code hashCode}. An output or a state may be null. The
   * methods must have no side effects, and must answer for any input in any state. They run in
   * {@link #assertLinearizable}, on its thread.
   *
   * @param <S> the state of one key
   * @param <I> what an operation asks
   * @param <O> what it answers
   */
  public interface Model<S extends @Nullable Object, I, O extends @Nullable Object> {
    /** The state after the operation, given the one before it. */
    S next(S state, I input);

    /** What the operation answers, given the state before it. */
    O output(S state, I input);

    /**
     * Operations on different keys are checked apart, each key from the initial state, which is far
     * quicker. By default all have the same key.
     */
    default Object key(I input) {
      return "";
    }
  }

  /**
   * An operation that has begun. Call one of its methods, once, from any thread. With neither, as
   * after a timeout or a cancellation, it may take effect at any later time, or never.
   *
   * @param <O> what it answers
   */
  public interface Call<O extends @Nullable Object> {
    /**
     * It has taken effect, and has answered this.
     *
     * @throws IllegalStateException if it has an outcome already
     */
    void ok(O output);

    /**
     * It surely had no effect, and never will.
     *
     * @throws IllegalStateException if it has an outcome already
     */
    void failed();
  }

  private final Rules rules;
  private final @Nullable Object initial;

  /** By their calls, with null for one that has failed. It is also the lock. */
  private final List<@Nullable Operation> operations = new ArrayList<>();

  private long moments;

  private History(@Nullable Object initial, Rules rules) {
    this.initial = initial;
    this.rules = rules;
  }

  /** An empty history, in which each key has the state {@code initial}. */
  public static <S extends @Nullable Object, I, O extends @Nullable Object> History<I, O> of(
      S initial, Model<S, I, O> model) {
    return new History<>(initial, new Untyped<>(requireNonNull(model, "model")));
  }

  /** Records that an operation begins. Call it before the request is sent. */
  public Call<O> begin(I input) {
    requireNonNull(input, "input");
    Caller caller = Caller.current();
    if (caller.isDead()) {
      return new Pending(input, Pending.IGNORED);
    }
    synchronized (operations) {
      operations.add(new Operation(input, nextMoment(caller), null, null));
      return new Pending(input, operations.size() - 1);
    }
  }

  private Operation.Moment nextMoment(Caller caller) {
    return new Operation.Moment(++moments, caller.host(), caller.nanos());
  }

  /**
   * Checks what has been recorded so far. An operation that is under way has an unknown outcome.
   *
   * <p>The work can grow exponentially with the operations that overlap on one key, and one of
   * unknown outcome overlaps all later ones. So for each key it stops after 200 million steps (a
   * call of the model is one) and 6,000 more for each operation, or when it holds a million
   * positions (about 300 bytes each; a long string or collection as a state counts as several) and
   * 20 more for each operation.
   *
   * <p>Within those bounds it proves a violation among dozens of operations of unknown outcome on a
   * register, but only among about ten where their order matters, as with appends.
   *
   * @throws AssertionError if it is not linearizable. The message has a few operations that no
   *     order explains, and a simulation draws them on its diagram. Outside one, their times are
   *     the numbers of the calls and returns, from #1.
   * @throws IllegalStateException if a key has passed that bound, and no other has a violation; or
   *     if the model is seen to change a state in place, or gives an array as an output or a key
   */
  public void assertLinearizable() {
    List<Operation> recorded = new ArrayList<>();
    synchronized (operations) {
      for (Operation operation : operations) {
        if (operation != null) {
          recorded.add(operation);
        }
      }
    }
    Checker.check(rules, initial, recorded);
  }

  private final class Pending implements Call<O> {
    static final int IGNORED = -1;

    private final I input;
    private final int index;

    Pending(I input, int index) {
      this.input = input;
      this.index = index;
    }

    @Override
    public void ok(O output) {
      end(true, output);
    }

    @Override
    public void failed() {
      end(false, null);
    }

    private void end(boolean isOk, @Nullable Object output) {
      Caller caller = Caller.current();
      if (index == IGNORED || caller.isDead()) {
        return;
      }
      Operation before;
      synchronized (operations) {
        before = operations.get(index);
        if (before != null && before.end() == null) {
          operations.set(
              index, isOk ? new Operation(input, before.call(), output, nextMoment(caller)) : null);
          return;
        }
      }
      throw new IllegalStateException(
          (isOk ? "ok" : "failed")
              + " was called after "
              + (before == null ? "failed" : "ok")
              + ", for the operation "
              + input
              + ". An operation has one outcome: call begin again for another attempt.");
    }
  }

  /** The checker hands back only the states and inputs that it was given. */
  @SuppressWarnings({"unchecked", "NullAway"})
  private record Untyped<S extends @Nullable Object, I, O extends @Nullable Object>(
      Model<S, I, O> model) implements Rules {
    @Override
    public @Nullable Object next(@Nullable Object state, @Nullable Object input) {
      return model.next((S) state, (I) input);
    }

    @Override
    public @Nullable Object output(@Nullable Object state, @Nullable Object input) {
      return model.output((S) state, (I) input);
    }

    @Override
    public @Nullable Object key(@Nullable Object input) {
      return model.key((I) input);
    }

    @Override
    public void showProgress() {
      Caller.showProgress();
    }
  }
}
