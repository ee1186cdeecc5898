package io.dueloop.task;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The awaitable behind {@link Awaitable#shield}.
 *
 * <p>Programs take a shield of a long-lived future for each request, look at it, and drop it. So
 * the inner future keeps no reference to a shield unless somebody listens to that. Shields that are
 * made one after another share a {@link Follower}, and the rest ask it when they are asked.
 */
final class Shield<T extends @Nullable Object> extends FutureState<T> {
  private final Follower<T> follower;
  private final long serial;

  private Shield(Follower<T> follower) {
    super(follower.inner.tasks());
    this.follower = follower;
    serial = follower.made++;
    follower.uncancelled++;
    followLazily();
  }

  /** {@code inner} is pending. */
  @SuppressWarnings("unchecked") // A follower among the listeners of inner follows inner.
  static <T extends @Nullable Object> FutureState<T> around(FutureState<T> inner) {
    inner.check("shield");
    if (inner.lastListener() instanceof Follower<?> last) {
      return new Shield<>((Follower<T>) last);
    }
    Follower<T> follower = new Follower<>(inner);
    inner.listen(follower);
    return new Shield<>(follower);
  }

  @Override
  @Nullable FutureState<T> lazySource() {
    return follower.hasRun ? follower.inner : null;
  }

  @Override
  void setWatched(boolean watched) {
    if (watched) {
      follower.watched.put(serial, this);
    } else {
      follower.watched.remove(serial);
    }
  }

  @Override
  boolean requestCancel() {
    setWatched(false);
    if (--follower.uncancelled == 0) {
      follower.inner.unlisten(follower);
    }
    return endCancelled();
  }

  @Override
  String describe() {
    return innermost().describe() + ", shielded";
  }

  /** The future inside all the shields around it. */
  FutureState<?> innermost() {
    FutureState<?> inner = this;
    while (inner instanceof Shield<?> shield) {
      inner = shield.follower.inner;
    }
    return inner;
  }

  /** The one listener of the inner future, for shields that would have stood side by side there. */
  private static final class Follower<T extends @Nullable Object> extends DoneListener {
    final FutureState<T> inner;

    /** The shields that have listeners, in the order in which they were made. */
    final Map<Long, Shield<T>> watched = new TreeMap<>();

    long made;
    long uncancelled;
    boolean hasRun;

    Follower(FutureState<T> inner) {
      this.inner = inner;
    }

    @Override
    public void run() {
      watched.values().forEach(shield -> shield.copy(inner));
      watched.clear();
      hasRun = true;
    }
  }
}
