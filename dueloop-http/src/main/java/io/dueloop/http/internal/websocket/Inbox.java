package io.dueloop.http.internal.websocket;

import io.dueloop.sync.AsyncEvent;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The messages that were read ahead, bounded by their bytes. */
final class Inbox {
  private static final int CAPACITY = 64 << 10;

  /** What a message costs beside its bytes, so that empty ones are bounded too. */
  private static final int OVERHEAD = 48;

  private final ArrayDeque<WholeMessage> messages = new ArrayDeque<>(2);
  private final AsyncEvent changed = new AsyncEvent();
  private long size;
  private boolean ended;

  boolean isEmpty() {
    return messages.isEmpty();
  }

  boolean isFull() {
    return size >= CAPACITY && !ended;
  }

  /** Adds a message, unless this has ended. */
  void add(WholeMessage message) {
    if (!ended) {
      messages.add(message);
      size += OVERHEAD + (long) message.bytes().length;
      changed.set();
    }
  }

  void awaitRoom() {
    while (isFull()) {
      awaitChange();
    }
  }

  /** Suspends until there is a message. Returns null if this has ended and is empty. */
  @Nullable WholeMessage take() {
    while (messages.isEmpty() && !ended) {
      awaitChange();
    }
    WholeMessage message = messages.poll();
    if (message != null) {
      size -= OVERHEAD + (long) message.bytes().length;
      changed.set();
    }
    return message;
  }

  void end() {
    ended = true;
    changed.set();
  }

  private void awaitChange() {
    changed.clear();
    changed.await();
  }
}
