package io.dueloop.sync;

import io.dueloop.EventLoop;
import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.PendingWork.Hold;
import io.dueloop.internal.thread.Workers;
import io.dueloop.internal.util.Sneaky;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/** The stream of {@link AsyncStream#from}: the loop's side of a {@link StreamSubscriber}. */
final class PublisherStream<T> implements AsyncStream<T> {
  private final LoopBinding binding = new LoopBinding();
  private final StreamReaders readers = new StreamReaders();
  private final StreamSubscriber<T> subscriber;
  private boolean closed;
  private boolean watched;

  PublisherStream(StreamSubscriber<T> subscriber) {
    this.subscriber = subscriber;
    watch();
  }

  private void watch() {
    if (!watched) {
      watched =
          DroppedStreams.watch(this, subscriber, source -> Workers.CLOSING.execute(source::cancel));
    }
  }

  @Override
  public @Nullable T next() {
    binding.checkTask("next");
    watch();
    try {
      awaitSignal(Engine.of(EventLoop.current()));
      return take();
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private @Nullable T take() {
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

  private void awaitSignal(Engine loop) {
    InternalCallback wakeOne =
        readers::wakeOne; // The publisher must not keep this stream reachable.
    Runnable wake = () -> loop.enqueueThreadsafe(wakeOne);
    try (Hold unused = loop.pending.newHold().take()) {
      readers.awaitUntil(() -> closed || subscriber.isReadyOrListen(wake));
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
