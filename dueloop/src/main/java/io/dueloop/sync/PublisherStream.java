package io.dueloop.sync;

import io.dueloop.EventLoop;
import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.util.Sneaky;
import org.jspecify.annotations.Nullable;

/** The stream of {@link AsyncStream#from}: the loop's side of a {@link StreamSubscriber}. */
final class PublisherStream<T> implements AsyncStream<T> {
  private final LoopBinding binding = new LoopBinding();
  private final StreamReaders readers = new StreamReaders();
  private final StreamSubscriber<T> subscriber;
  private boolean closed;

  PublisherStream(StreamSubscriber<T> subscriber) {
    this.subscriber = subscriber;
  }

  @Override
  public @Nullable T next() {
    binding.checkTask("next");
    awaitSignal(LoopAccess.of(EventLoop.current()));
    if (closed) {
      return null;
    }
    T item = subscriber.poll();
    Throwable failure = item == null ? subscriber.takeFailure() : null;
    if (failure != null) {
      throw Sneaky.<RuntimeException>rethrow(failure);
    }
    return item;
  }

  private void awaitSignal(LoopAccess loop) {
    Runnable wake = () -> loop.enqueueThreadsafe(readers::wakeOne);
    loop.pending().addOutsideWork(1, false);
    try {
      readers.awaitUntil(() -> closed || subscriber.isReadyOrListen(wake));
    } finally {
      loop.pending().addOutsideWork(-1, false);
    }
  }

  @Override
  public void close() {
    binding.check("close");
    closed = true;
    readers.wakeOne();
    subscriber.cancel();
  }
}
