package io.dueloop.task;

import io.dueloop.internal.util.Require;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What the calls that take many awaitables do with them first. */
final class Awaitables {
  private static final int NAMED = 5;

  private Awaitables() {}

  static <A extends Awaitable<?>> List<A> copy(Collection<? extends A> parts) {
    List<A> copy = new ArrayList<>(Require.given(parts, "parts"));
    copy.forEach(part -> Require.given(part, "part"));
    return copy;
  }

  /** Each once, in their order. */
  static Set<FutureState<?>> futures(List<? extends Awaitable<?>> parts) {
    Set<FutureState<?>> futures = new LinkedHashSet<>();
    for (Awaitable<?> part : parts) {
      futures.add(FutureState.of(part));
    }
    return futures;
  }

  /** Shielded or not. Describing its parts in turn could recurse to any depth. */
  private static boolean isGather(FutureState<?> future) {
    return (future instanceof Shield<?> shield ? shield.innermost() : future) instanceof Gather;
  }

  /** Names the first few that are pending. */
  static String describe(String quantifier, List<? extends Awaitable<?>> parts) {
    List<String> pending =
        parts.stream()
            .<FutureState<?>>map(FutureState::of)
            .filter(future -> !future.isDone())
            .distinct()
            .limit(NAMED)
            .map(future -> isGather(future) ? "a gather" : future.describe())
            .toList();
    return quantifier
        + " of "
        + parts.size()
        + (pending.isEmpty() ? "" : ", among them " + String.join(", ", pending));
  }
}
