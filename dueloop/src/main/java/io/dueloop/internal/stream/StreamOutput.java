package io.dueloop.internal.stream;

import io.dueloop.EventLoop;
import io.dueloop.internal.socket.ByteQueue;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.internal.wait.WaitQueue;
import io.dueloop.task.Promise;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes for tasks, to a {@link Sink}. A write waits its turn, and is then queued in one piece. */
public final class StreamOutput {
  /** Writes are gathered up to the size of a TLS record. */
  private static final int COALESCE = 16 << 10;

  /**
   * After this many bytes with no pause, a writer yields, or a fast peer would let it hog the loop.
   */
  private static final int FAIR_SHARE = 256 << 10;

  private final Sink sink;
  private final ByteQueue gathered = new ByteQueue();
  private final Runnable pusher;

  /** The tasks that wait, in order. The first is woken whenever writing is not paused. */
  private final WaitQueue writers = new WaitQueue();

  /**
   * The calls of {@link #flush} that wait. Null while there are none, to keep an idle stream small.
   */
  private @Nullable List<Flush> flushes;

  private int sinceLastYield;
  private boolean pushQueued;
  private boolean paused;
  private boolean shut;

  public StreamOutput(Sink sink) {
    this.sink = sink;
    this.pusher =
        sink.job(
            () -> {
              pushQueued = false;
              sinceLastYield = 0;
              push();
              wake();
            });
  }

  public void write(ByteBuffer data) throws IOException {
    awaitTurn();
    if (shut) {
      throw sink.newException("write was called after shutdownOutput. Write everything first.");
    }
    count(data.remaining());
    if (data.remaining() > COALESCE - gathered.size()) {
      push();
    }
    if (data.remaining() > COALESCE) {
      sink.send(data);
    } else {
      gathered.add(data);
    }
    if (!pushQueued) {
      pushQueued = true;
      sink.access().enqueue(pusher);
    }
    if (paused) {
      awaitRoom(true);
    }
    if (sink.failure() != null || (paused && sink.isClosing())) {
      throw Rethrown.copyOf(sink.failureOrClosed());
    }
  }

  private void count(int written) {
    sinceLastYield = Math.min(FAIR_SHARE, sinceLastYield + Math.min(FAIR_SHARE, written));
    if (flushes != null) {
      for (Flush flush : flushes) {
        flush.writtenSince += written;
      }
    }
  }

  /** Suspends until the kernel has what was written so far. It holds up no other writer. */
  public void flush() throws IOException {
    push();
    if (sink.isClosing() || (sink.backlog() > 0 && !awaitSent())) {
      throw Rethrown.copyOf(sink.failureOrClosed());
    }
  }

  private boolean awaitSent() {
    Flush flush = new Flush(new Promise<>(EventLoop.current()));
    List<Flush> waiting = flushes != null ? flushes : new ArrayList<>();
    waiting.add(flush);
    flushes = waiting;
    try {
      Awaits.awaitUnchecked(flush.sent);
      return flush.sent.resultNow();
    } finally {
      waiting.remove(flush);
      flushes = waiting.isEmpty() ? null : waiting;
    }
  }

  /** Some of the sink's backlog has gone. */
  public void onSent() {
    if (flushes != null) {
      long unsent = sink.backlog() + gathered.size();
      for (Flush flush : flushes) {
        if (sink.isClosing() || unsent <= flush.writtenSince) {
          flush.sent.complete(!sink.isClosing());
        }
      }
    }
  }

  /** The sink has failed or was closed, so those who wait must throw. */
  public void onClosing() {
    wake();
    onSent();
  }

  public void awaitTurn() throws IOException {
    if ((isHeld() || !writers.isEmpty()) && !sink.isClosing()) {
      awaitRoom(false);
    }
    if (sink.isClosing()) {
      throw Rethrown.copyOf(sink.failureOrClosed());
    }
  }

  private boolean isHeld() {
    return (paused || sinceLastYield >= FAIR_SHARE) && !sink.isClosing();
  }

  /**
   * Suspends until the caller is the first writer, and writing is not held.
   *
   * <p>The invariant: whenever writing is not held, the first writer has been woken. So each writer
   * that leaves wakes the next. It then writes, and may fill the buffer before that one resumes. A
   * writer that resumes therefore looks again, and if need be goes back to the front.
   */
  private void awaitRoom(boolean atFront) {
    boolean front = atFront;
    try {
      do {
        WaitQueue.Entry entry = front ? writers.enqueueFirst() : writers.enqueue();
        front = true;
        wake();
        entry.await();
      } while (isHeld());
    } finally {
      wake();
    }
  }

  private void wake() {
    if (!isHeld()) {
      writers.wakeHead();
    }
  }

  public void setPaused(boolean pause) {
    paused = pause;
    wake();
  }

  /** Hands the gathered writes to the sink. */
  public void push() {
    if (!gathered.isEmpty()) {
      ByteBuffer data = gathered.view();
      gathered.clear();
      sink.send(data);
    }
  }

  public void shutdown() throws IOException {
    awaitTurn();
    push();
    shut = true;
    sink.endOutput();
  }

  /** A flush is over once all that is unsent was written after it began. */
  private static final class Flush {
    final Promise<Boolean> sent;
    long writtenSince;

    Flush(Promise<Boolean> sent) {
      this.sent = sent;
    }
  }
}
