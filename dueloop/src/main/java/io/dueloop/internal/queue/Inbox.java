package io.dueloop.internal.queue;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Hand-offs from other threads: a lock-free stack that the loop takes whole.
 *
 * <p>When it is empty, its top may be a marker instead: that the loop is asleep, or that the inbox
 * is sealed. So a single compare-and-set adds a callback, learns whether the loop needs waking, and
 * decides the race against closing.
 */
public final class Inbox {
  private static final class Node {
    final Runnable callback;
    @Nullable Node below;

    /** How many callbacks the stack holds with this node on top; 0 for a marker. */
    int depth;

    Node(Runnable callback) {
      this.callback = callback;
    }
  }

  private static final Node AWAKE = new Node(() -> {});
  private static final Node ASLEEP = new Node(() -> {});
  private static final Node SEALED = new Node(() -> {});

  private static final AtomicReferenceFieldUpdater<Inbox, Node> TOP =
      AtomicReferenceFieldUpdater.newUpdater(Inbox.class, Node.class, "top");

  private volatile Node top = AWAKE;
  private final Runnable alarm;

  /** {@code alarm} ends the loop's sleep, or else prevents the next one. */
  public Inbox(Runnable alarm) {
    this.alarm = alarm;
  }

  /** From any thread. Returns false if the inbox is sealed. */
  public boolean offer(Runnable callback) {
    Node node = new Node(callback);
    Node below;
    do {
      below = top;
      if (below == SEALED) {
        return false;
      }
      node.below = below;
      node.depth = below.depth + 1;
    } while (!TOP.compareAndSet(this, below, node));
    if (below == ASLEEP) {
      alarm.run();
    }
    return true;
  }

  /** From any thread. Wakes the loop if it has announced a sleep. */
  public void wake() {
    if (TOP.compareAndSet(this, ASLEEP, AWAKE)) {
      alarm.run();
    }
  }

  /** From any thread. */
  public int size() {
    return top.depth;
  }

  /** Returns false if there are hand-offs, in which case the loop must not sleep. */
  public boolean announceSleep() {
    return TOP.compareAndSet(this, AWAKE, ASLEEP);
  }

  public void endSleep() {
    TOP.compareAndSet(this, ASLEEP, AWAKE);
  }

  public void drainTo(ReadyQueue ready) {
    if (size() > 0) {
      takeAll(AWAKE, ready);
    }
  }

  /** Drains the inbox for the last time. */
  public void seal(ReadyQueue ready) {
    takeAll(SEALED, ready);
  }

  /** Makes room before it takes them, so that a full heap leaves the hand-offs where they are. */
  private void takeAll(Node marker, ReadyQueue ready) {
    Node newest;
    do {
      newest = top;
      ready.makeRoom(newest.depth);
    } while (!TOP.compareAndSet(this, newest, marker));
    int first = ready.reserve(newest.depth);
    for (Node node = newest; node.depth > 0; node = requireNonNull(node.below)) {
      ready.set(first + node.depth - 1, node.callback);
    }
  }
}
