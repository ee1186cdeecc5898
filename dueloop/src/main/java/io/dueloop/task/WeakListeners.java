package io.dueloop.task;

import io.dueloop.internal.job.InternalCallback;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The listeners of objects that a program may drop half-way, such as the iterable of {@link
 * Async#asCompleted}. They do not keep their owner alive, and leave their futures once it has been
 * collected.
 *
 * <p>Until then, such a listener is queued and does nothing, which can cost an iteration. In
 * virtual time that must not depend on the collector, so there each future keeps one of them.
 */
final class WeakListeners {
  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();
  private final Set<FutureState<?>> keepingOne = Collections.newSetFromMap(new WeakHashMap<>());

  /**
   * Calls {@code notice} with the owner and a future's index, in the iteration after that is done.
   *
   * @return what stops the listening
   */
  <O> Runnable listen(O owner, List<FutureState<?>> futures, ObjIntConsumer<O> notice) {
    removeCollected();
    Subscription<O> subscription = new Subscription<>(owner, collected);
    for (int i = 0; i < futures.size(); i++) {
      Listener<O> listener = new Listener<>(subscription, futures.get(i), i, notice);
      subscription.listeners.add(listener);
      futures.get(i).listen(listener);
    }
    return subscription::cancel;
  }

  void removeCollected() {
    for (Reference<?> gone = collected.poll(); gone != null; gone = collected.poll()) {
      for (Listener<?> listener : ((Subscription<?>) gone).listeners) {
        FutureState<?> future = listener.future;
        if (future != null
            && !(future.tasks().engine.hasVirtualClock() && keepingOne.add(future))) {
          future.unlisten(listener);
        }
      }
    }
  }

  private static final class Subscription<O> extends WeakReference<O> {
    final List<Listener<O>> listeners = new ArrayList<>(2);

    Subscription(O owner, ReferenceQueue<Object> collected) {
      super(owner, collected);
    }

    void cancel() {
      for (Listener<O> listener : listeners) {
        if (listener.future != null) {
          listener.future.unlisten(listener);
        }
      }
      clear();
    }
  }

  private static final class Listener<O> extends DoneListener implements InternalCallback {
    private final Subscription<O> subscription;
    private final int index;
    private final ObjIntConsumer<O> notice;

    /** Null once it is done, so that a pending sibling does not keep its result. */
    @Nullable FutureState<?> future;

    Listener(
        Subscription<O> subscription, FutureState<?> future, int index, ObjIntConsumer<O> notice) {
      this.subscription = subscription;
      this.future = future;
      this.index = index;
      this.notice = notice;
    }

    @Override
    public void run() {
      future = null;
      O owner = subscription.get();
      if (owner != null) {
        notice.accept(owner, index);
      }
    }
  }
}
