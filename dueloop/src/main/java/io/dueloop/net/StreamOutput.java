package io.dueloop.net;

import io.dueloop.task.Promise;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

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
  private final Deque<Promise<Boolean>> line = new ArrayDeque<>(0);

  private long sinceLastTurn;
  private boolean flushQueued;
  private boolean paused;
  private boolean shut;

  StreamOutput(SocketTransport transport) {
    this.transport = transport;
    this.flusher =
        transport.job(
            () -> {
              flushQueued = false;
              sinceLastTurn = 0;
              flush();
              wake();
            });
  }

  void write(ByteBuffer data) throws IOException {
    awaitTurn();
    if (shut) {
      throw new SocketException("write was called after shutdownOutput. Write everything first.");
    }
    sinceLastTurn += data.remaining();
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
      waitInLine(true);
    }
    if (transport.failure() != null || (paused && transport.isClosing())) {
      throw transport.failureOrClosed();
    }
  }

  void awaitTurn() throws IOException {
    if ((isHeld() || !line.isEmpty()) && !transport.isClosing()) {
      waitInLine(false);
    }
    if (transport.isClosing()) {
      throw transport.failureOrClosed();
    }
  }

  private boolean isHeld() {
    return (paused || sinceLastTurn >= FAIR_SHARE) && !transport.isClosing();
  }

  /**
   * Whoever is woken wakes the next, who looks again since the first may have filled the buffer.
   */
  private void waitInLine(boolean atFront) {
    boolean front = atFront;
    try {
      do {
        Promise<Boolean> turn = new Promise<>(transport.loop);
        if (front) {
          line.addFirst(turn);
        } else {
          line.addLast(turn);
        }
        front = true;
        wake();
        try {
          Awaits.awaitUnchecked(turn);
        } finally {
          line.remove(turn);
        }
      } while (isHeld());
    } finally {
      wake();
    }
  }

  void wake() {
    if (!line.isEmpty() && !isHeld()) {
      line.getFirst().complete(true);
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
