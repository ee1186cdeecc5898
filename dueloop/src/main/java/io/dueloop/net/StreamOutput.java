package io.dueloop.net;

import io.dueloop.internal.socket.ByteQueue;
import io.dueloop.internal.wait.WaitQueue;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;

/**
 * The writing half of a {@link Connection}. A write waits its turn, and is then queued in one
 * piece.
 */
final class StreamOutput {
  /** Writes are gathered up to the size of a TLS record. */
  private static final int COALESCE = 16 << 10;

  /**
   * After this many bytes with no pause, a writer yields, or a fast peer would let it hog the loop.
   */
  private static final int FAIR_SHARE = 256 << 10;

  private final SocketTransport transport;
  private final ByteQueue gathered = new ByteQueue();
  private final Runnable flusher;

  /** The tasks that wait, in order. The first is woken whenever writing is not paused. */
  private final WaitQueue writers = new WaitQueue();

  private long sinceLastYield;
  private boolean flushQueued;
  private boolean paused;
  private boolean shut;

  StreamOutput(SocketTransport transport) {
    this.transport = transport;
    this.flusher =
        transport.job(
            () -> {
              flushQueued = false;
              sinceLastYield = 0;
              flush();
              wake();
            });
  }

  void write(ByteBuffer data) throws IOException {
    awaitTurn();
    if (shut) {
      throw new SocketException("write was called after shutdownOutput. Write everything first.");
    }
    sinceLastYield += data.remaining();
    if (data.remaining() > COALESCE - gathered.size()) {
      flush();
    }
    if (data.remaining() > COALESCE) {
      transport.send(data);
    } else {
      gathered.add(data);
    }
    if (!flushQueued) {
      flushQueued = true;
      transport.access.enqueue(flusher);
    }
    if (paused) {
      awaitRoom(true);
    }
    if (transport.failure() != null || (paused && transport.isClosing())) {
      throw Rethrown.copyOf(transport.failureOrClosed());
    }
  }

  void awaitTurn() throws IOException {
    if ((isHeld() || !writers.isEmpty()) && !transport.isClosing()) {
      awaitRoom(false);
    }
    if (transport.isClosing()) {
      throw Rethrown.copyOf(transport.failureOrClosed());
    }
  }

  private boolean isHeld() {
    return (paused || sinceLastYield >= FAIR_SHARE) && !transport.isClosing();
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

  void wake() {
    if (!isHeld()) {
      writers.wakeHead();
    }
  }

  void setPaused(boolean pause) {
    paused = pause;
    wake();
  }

  void flush() {
    if (!gathered.isEmpty()) {
      ByteBuffer data = gathered.view();
      gathered.clear();
      transport.send(data);
    }
  }

  void shutdown() throws IOException {
    awaitTurn();
    flush();
    shut = true;
    transport.shutdownOutput();
  }
}
