package io.dueloop.sync;

import io.dueloop.EventLoop;
import io.dueloop.internal.util.Require;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;

/** The publisher of {@link AsyncStream#toPublisher}. Any thread may use it. */
final class StreamPublisher<T> implements Flow.Publisher<T> {
  private final EventLoop loop;
  private final AsyncStream<T> stream;
  private final AtomicBoolean subscribed = new AtomicBoolean();

  StreamPublisher(EventLoop loop, AsyncStream<T> stream) {
    this.loop = loop;
    this.stream = stream;
  }

  @Override
  public void subscribe(Flow.Subscriber<? super T> subscriber) {
    Require.given(subscriber, "subscriber");
    if (subscribed.compareAndSet(false, true)) {
      new StreamSubscription<>(loop, stream, subscriber).start();
      return;
    }
    subscriber.onSubscribe(new Refused());
    subscriber.onError(
        new IllegalStateException(
            "This publisher has had its subscriber, and a stream can be read only once."
                + " Make a stream for each subscriber."));
  }

  /** An error must follow an {@code onSubscribe}, which needs a subscription. */
  private static final class Refused implements Flow.Subscription {
    @Override
    public void request(long count) {}

    @Override
    public void cancel() {}
  }
}
