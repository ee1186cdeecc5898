package io.dueloop.sim.internal.history;

import org.jspecify.annotations.Nullable;

/** The user's model, without its types. */
public interface Rules {
  @Nullable Object next(@Nullable Object state, @Nullable Object input);

  @Nullable Object output(@Nullable Object state, @Nullable Object input);

  @Nullable Object key(@Nullable Object input);

  /** Called now and then in a long search, so that a simulation does not take it for blocked. */
  void showProgress();
}
