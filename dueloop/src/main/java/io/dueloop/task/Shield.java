package io.dueloop.task;

import io.dueloop.internal.job.InternalCallback;
import java.util.List;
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
    if (inner.lastListener() instanceof Follower<?> last && !(last instanceof WeakFollower)) {
      return new Shield<>((Follower<T>) last);
    }
    Follower<T> follower =
        inner instanceof Shield ? new WeakFollower<>(inner) : new Follower<>(inner);
    follower.start();
    return new Shield<>(follower);
  }

  @Override
  @Nullable FutureState<T> lazySource() {
    return follower.hasRun && callerIsOwner() ? follower.inner : null;
  }

  /** Catching up writes the outcome, which a dump or a log line on another thread must not do. */
  private boolean callerIsOwner() {
    try {
      check("isDone");
      return true;
    } catch (IllegalStateException foreign) {
      return false;
    }
  }

  @Override
  void setWatched(boolean watched) {
    if (watched) {
      follower.watched.put(serial, this);
    } else {
      follower.watched.remove(serial);
    }
    follower.watchedChanged();
  }

  @Override
  boolean requestCancel() {
    setWatched(false);
    if (--follower.uncancelled == 0) {
      follower.stop();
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
  private static class Follower<T extends @Nullable Object> extends DoneListener
      implements InternalCallback {
    final FutureState<T> inner;

    /** The shields that have listeners, in the order in which they were made. */
    final Map<Long, Shield<T>> watched = new TreeMap<>();

    long made;
    long uncancelled;
    boolean hasRun;

    Follower(FutureState<T> inner) {
      this.inner = inner;
    }

    void start() {
      inner.listen(this);
    }

    void stop() {
      inner.unlisten(this);
    }

    void watchedChanged() {}

    @Override
    public void run() {
      watched.values().forEach(shield -> shield.copy(inner));
      watched.clear();
      hasRun = true;
    }
  }

  /**
   * Follows a shield. A listener keeps that shield on the future inside it, so this one listens
   * weakly, and leaves once the outer shield has been dropped. While the outer shield has listeners
   * of its own, this stands among the inner one's too, only so as to stay alive. Its second run
   * finds nothing to do.
   */
  private static final class WeakFollower<T extends @Nullable Object> extends Follower<T> {
    private Runnable unsubscribe = () -> {};

    WeakFollower(FutureState<T> inner) {
      super(inner);
    }

    @Override
    void start() {
      unsubscribe =
          inner.tasks().weakListeners.listen(this, List.of(inner), (self, index) -> self.run());
    }

    @Override
    void stop() {
      unsubscribe.run();
    }

    @Override
    void watchedChanged() {
      if (watched.isEmpty()) {
        inner.unlisten(this);
      } else {
        inner.listen(this);
      }
    }
  }
}
