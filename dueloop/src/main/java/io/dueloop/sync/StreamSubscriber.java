package io.dueloop.sync;

import io.dueloop.internal.util.Require;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The buffer between a publisher, which signals on any thread, and a {@link PublisherStream}, which
 * takes on its loop. Items that are buffered or requested never number more than {@link #AHEAD}.
 * Rule numbers are those of the Reactive Streams specification.
 */
final class StreamSubscriber<T> implements Flow.Subscriber<T> {
  private static final int AHEAD = 16;

  /** More is requested once this many have been taken. */
  private static final int BATCH = AHEAD / 2;

  private final Queue<T> items = new ConcurrentLinkedQueue<>();
  private final AtomicReference<Flow.@Nullable Subscription> subscription = new AtomicReference<>();
  private final AtomicReference<@Nullable Runnable> onSignal = new AtomicReference<>();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  /** Room in the buffer that has not been requested yet. */
  private final AtomicInteger toRequest = new AtomicInteger(AHEAD);

  /** Items that have been requested and have not come. */
  private final AtomicInteger expected = new AtomicInteger();

  /** Calls of {@link #tellPublisher} that have not been served. */
  private final AtomicInteger toTell = new AtomicInteger();

  private volatile boolean ended;
  private volatile boolean cancelled;

  /** Only the reader uses it. */
  private int takenInBatch;

  @Override
  public void onSubscribe(Flow.Subscription given) {
    if (subscription.compareAndSet(null, Require.given(given, "subscription"))) {
      tellPublisher();
    } else {
      given.cancel(); // Rule 2.5.
    }
  }

  @Override
  public void onNext(T item) {
    Require.given(item, "item");
    if (ended || cancelled) {
      return;
    }
    if (expected.decrementAndGet() < 0) {
      onError(
          new IllegalStateException(
              "The publisher sent more items than were requested. Put a buffer behind it, or make"
                  + " it heed Subscription.request."));
      cancelled = true;
      tellPublisher();
      return;
    }
    items.add(item);
    signal();
  }

  @Override
  public void onError(Throwable error) {
    Require.given(error, "error");
    if (!ended) {
      failure.set(error);
      onComplete();
    }
  }

  @Override
  public void onComplete() {
    ended = true;
    signal();
  }

  private void signal() {
    Runnable listener = onSignal.getAndSet(null);
    if (listener != null) {
      listener.run();
    }
  }

  /** Whether there is an item or the end. If not, the next signal runs the listener, once. */
  boolean isReadyOrListen(Runnable listener) {
    if (isReady()) {
      return true;
    }
    onSignal.set(listener);
    return isReady();
  }

  private boolean isReady() {
    return ended || !items.isEmpty();
  }

  @Nullable T poll() {
    T item = items.poll();
    if (item != null && ++takenInBatch == BATCH) {
      takenInBatch = 0;
      toRequest.addAndGet(BATCH);
      tellPublisher();
    }
    return item;
  }

  @Nullable Throwable takeFailure() {
    return failure.getAndSet(null);
  }

  void cancel() {
    if (!ended) {
      cancelled = true;
      tellPublisher();
    }
    items.clear();
  }

  /**
   * Requests, or cancels. Those calls must not overlap (rule 2.7), so a thread that finds another
   * in here leaves its call to that one.
   */
  private void tellPublisher() {
    if (toTell.getAndIncrement() > 0) {
      return;
    }
    for (int calls = 1; calls > 0; calls = toTell.addAndGet(-calls)) {
      Flow.Subscription present = subscription.get();
      if (present != null && cancelled) {
        present.cancel();
        return; // The count stays above zero, so this was the last call.
      }
      if (present != null && !ended) {
        request(present, toRequest.getAndSet(0));
      }
    }
  }

  private void request(Flow.Subscription from, int count) {
    if (count == 0) {
      return;
    }
    expected.addAndGet(count);
    try {
      from.request(count);
    } catch (Throwable broken) { // Against rule 3.16. The item that was just taken must survive it.
      onError(broken);
    }
  }
}
