package io.dueloop.sim.internal.history;

import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A user's model, watched for two slips that would give a wrong verdict: it changes a state in
 * place, or it gives an array where a value is needed.
 *
 * <p>A model that changes states in place starts on the initial one, so only that is watched. Its
 * text counts besides its hash, since that of an {@code ArrayDeque} or a builder never changes.
 */
final class CheckedRules implements Rules {
  private static final int MOST_WATCHED_CALLS = 1_000;

  private final Rules model;
  private final @Nullable Object initial;
  private int watchedCalls;

  CheckedRules(Rules model, @Nullable Object initial) {
    this.model = model;
    this.initial = initial;
  }

  @Override
  public @Nullable Object next(@Nullable Object state, @Nullable Object input) {
    return isWatched(state)
        ? watch("next", input, () -> model.next(state, input))
        : model.next(state, input);
  }

  @Override
  public @Nullable Object output(@Nullable Object state, @Nullable Object input) {
    return refuseArray(
        "output",
        isWatched(state)
            ? watch("output", input, () -> model.output(state, input))
            : model.output(state, input));
  }

  @Override
  public @Nullable Object key(@Nullable Object input) {
    return refuseArray("key", model.key(input));
  }

  @Override
  public void showProgress() {
    model.showProgress();
  }

  private boolean isWatched(@Nullable Object state) {
    return state == initial && watchedCalls < MOST_WATCHED_CALLS;
  }

  private @Nullable Object watch(
      String method, @Nullable Object input, Supplier<@Nullable Object> call) {
    watchedCalls++;
    String before = fingerprint();
    Object result = call.get();
    if (!fingerprint().equals(before)) {
      throw new IllegalStateException(
          "Model."
              + method
              + " has changed the state that it was given, for the operation "
              + Operation.text(input)
              + ". The checker tries many orders from one state, so change a copy.");
    }
    return result;
  }

  private String fingerprint() {
    @Nullable Object[] state = {initial};
    return Arrays.deepHashCode(state) + Arrays.deepToString(state);
  }

  private static @Nullable Object refuseArray(String method, @Nullable Object value) {
    if (value != null && value.getClass().isArray()) {
      throw new IllegalStateException(
          "Model."
              + method
              + " has returned an array, which equals no other. Use a String, a List or ByteBuffer.wrap.");
    }
    return value;
  }
}
