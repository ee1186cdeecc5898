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

  private final Link link;
  private final ByteQueue gathered = new ByteQueue();
  private final Runnable flusher;

  /** The tasks that wait, in order. The first is woken whenever writing is not paused. */
  private final Deque<Promise<Boolean>> line = new ArrayDeque<>(0);

  private long sinceLastTurn;
  private boolean flushQueued;
  private boolean paused;
  private boolean shut;

  StreamOutput(Link link) {
    this.link = link;
    this.flusher =
        link.job(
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
      link.send(data);
    } else {
      gathered.add(data);
    }
    if (!flushQueued) {
      flushQueued = true;
      link.host.enqueue(flusher);
    }
    if (paused) {
      waitInLine(true);
    }
    if (link.failure() != null || (paused && link.isClosing())) {
      throw link.failureOrClosed();
    }
  }

  void awaitTurn() throws IOException {
    if ((isHeld() || !line.isEmpty()) && !link.isClosing()) {
      waitInLine(false);
    }
    if (link.isClosing()) {
      throw link.failureOrClosed();
    }
  }

  private boolean isHeld() {
    return (paused || sinceLastTurn >= FAIR_SHARE) && !link.isClosing();
  }

  /**
   * Whoever is woken wakes the next, who looks again since the first may have filled the buffer.
   */
  private void waitInLine(boolean atFront) {
    boolean front = atFront;
    try {
      do {
        Promise<Boolean> turn = new Promise<>(link.loop);
        if (front) {
          line.addFirst(turn);
        } else {
          line.addLast(turn);
        }
        front = true;
        wake();
        try {
          Awaits.quietly(turn);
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
      link.send(data);
    }
  }

  void shutdown() throws IOException {
    awaitTurn();
    flush();
    shut = true;
    link.shutdownOutput();
  }
}
