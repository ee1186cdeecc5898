package io.dueloop.sync;

import io.dueloop.EventLoop;
import io.dueloop.internal.loop.Engine;
import io.dueloop.task.Async;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Task;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Flow;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a subscriber from a stream. Any thread may request and cancel. One task reads while there
 * is demand, then closes the stream, and then sends the last signal, so signals never overlap. Rule
 * numbers are those of the Reactive Streams specification.
 */
final class StreamSubscription<T> implements Flow.Subscription {
  /** A stream that never suspends must not keep the loop to itself. */
  private static final int ITEMS_PER_STEP = 64;

  private final EventLoop loop;
  private final Engine engine;
  private final AsyncStream<T> stream;
  private final AtomicLong demand = new AtomicLong();
  private final AsyncEvent demanded = new AsyncEvent();

  /** Null once it has cancelled or has had its last signal (rule 3.13). */
  private final AtomicReference<Flow.@Nullable Subscriber<? super T>> subscriber;

  private volatile @Nullable IllegalArgumentException badRequest;

  /** The task, for as long as it reads and may be cancelled. Only the loop's owner uses it. */
  private @Nullable Task<?> reader;

  StreamSubscription(EventLoop loop, AsyncStream<T> stream, Flow.Subscriber<? super T> subscriber) {
    this.loop = loop;
    this.engine = Engine.of(loop);
    this.stream = stream;
    this.subscriber = new AtomicReference<>(subscriber);
  }

  /** On the thread that subscribes. */
  void start() {
    signal(present -> present.onSubscribe(this));
    try {
      // The subscriber is still there afterwards only if the task never began.
      Async.submit(loop, this::run).whenComplete((nothing, error) -> finish(error));
    } catch (RejectedExecutionException closed) {
      finish(cancellation(closed));
    }
  }

  @Override
  public void request(long count) {
    if (count <= 0) {
      badRequest =
          new IllegalArgumentException(
              "request(" + count + ") breaks rule 3.9 of Reactive Streams. Request 1 or more.");
      engine.enqueueThreadsafe(this::stopReader);
    } else if (demand.getAndAccumulate(count, StreamSubscription::saturatedSum) == 0) {
      engine.enqueueThreadsafe(demanded::set);
    }
  }

  private static long saturatedSum(long a, long b) {
    return a + b < 0 ? Long.MAX_VALUE : a + b;
  }

  @Override
  public void cancel() {
    if (subscriber.getAndSet(null) != null) {
      engine.enqueueThreadsafe(this::stopReader);
    }
  }

  private void stopReader() {
    if (reader != null) {
      reader.cancel();
      reader = null;
    }
  }

  private void run() {
    Throwable failure = null;
    try (AutoCloseable closing = () -> Async.uncancellable(stream::close)) {
      read();
    } catch (Throwable thrown) {
      failure = thrown;
    }
    if (failure instanceof CancelledError cancelled) {
      finish(cancellation(cancelled));
    } else if (!finish(failure) && failure != null) {
      report("A stream failed after its subscription was cancelled", failure);
    }
  }

  private void read() throws Exception {
    reader = Task.current();
    try {
      for (long sent = 1; awaitDemand(); sent++) {
        T item = stream.next();
        if (item == null) {
          return;
        }
        demand.decrementAndGet();
        signal(present -> present.onNext(item));
        if (sent % ITEMS_PER_STEP == 0) {
          Async.yieldNow();
        }
      }
    } catch (CancelledError cancelled) {
      if (isWanted()) {
        throw cancelled;
      }
    } finally {
      reader = null;
    }
  }

  /** Returns false if no more is wanted. */
  private boolean awaitDemand() {
    while (isWanted() && demand.get() == 0) {
      demanded.clear();
      demanded.await();
    }
    return isWanted();
  }

  private boolean isWanted() {
    return subscriber.get() != null && badRequest == null;
  }

  /** Sends the last signal, and returns whether there was a subscriber to get it. */
  private boolean finish(@Nullable Throwable failure) {
    Flow.Subscriber<? super T> last = subscriber.getAndSet(null);
    if (last == null) {
      return false;
    }
    Throwable error = failure != null ? failure : badRequest;
    try {
      if (error == null) {
        last.onComplete();
      } else {
        last.onError(error);
      }
    } catch (Throwable thrown) {
      report("A stream's subscriber threw", thrown);
    }
    return true;
  }

  /** A subscriber that throws counts as cancelled (rule 2.13). */
  private void signal(Consumer<Flow.Subscriber<? super T>> signal) {
    Flow.Subscriber<? super T> present = subscriber.get();
    try {
      if (present != null) {
        signal.accept(present);
      }
    } catch (CancelledError cancelled) { // The subscriber awaited, and this task was cancelled.
      throw cancelled;
    } catch (Throwable thrown) {
      cancel();
      report("A stream's subscriber threw", thrown);
    }
  }

  private void report(String what, Throwable error) {
    engine.enqueueThreadsafe(() -> engine.report(what, error, null));
  }

  private static CancellationException cancellation(Throwable cause) {
    CancellationException cancellation =
        new CancellationException("The stream was cancelled, or its loop was closed.");
    cancellation.initCause(cause);
    return cancellation;
  }
}
