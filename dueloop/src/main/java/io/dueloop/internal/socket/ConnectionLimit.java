package io.dueloop.internal.socket;

import io.dueloop.EventLoop;
import io.dueloop.internal.loop.Engine;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Counts a server's connections against its limit. Only the loop that accepts takes places, so the
 * count never passes the limit. Any loop may free one. Without a limit, nothing is counted.
 */
public final class ConnectionLimit {
  public static final int NONE = Integer.MAX_VALUE;

  private final EventLoop loop;
  private final int most;
  private final AtomicInteger taken = new AtomicInteger();
  private Runnable onRoom = () -> {};

  public ConnectionLimit(EventLoop accepting, int most) {
    this.loop = accepting;
    this.most = most;
  }

  /** Sets what runs on the accepting loop after a place of a full server has been freed. */
  void onRoom(Runnable callback) {
    onRoom = callback;
  }

  void take() {
    if (most != NONE) {
      taken.incrementAndGet();
    }
  }

  boolean isReached() {
    return taken.get() == most;
  }

  /** From any thread, once for each connection that was accepted. */
  public void release() {
    if (most == NONE || taken.getAndDecrement() != most) {
      return;
    }
    if (loop.inLoop()) {
      Engine.of(loop).enqueue(onRoom);
    } else {
      Engine.of(loop).enqueueThreadsafe(onRoom);
    }
  }
}
