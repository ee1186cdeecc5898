package io.dueloop.internal.queue;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of the {@link Inbox}. Its slots are filled in order, each once, and the last one with
 * the next chunk. A filled slot never looks empty again, so a thread that comes late cannot put a
 * callback where the loop has passed.
 */
final class InboxChunk {
  /** The slot for the next chunk, and so the number of callbacks that fit. */
  static final int LINK = 255;

  // What the first slot that is not filled may hold in place of null.
  static final Object ASLEEP = new Object();
  static final Object SEALED = new Object();

  private static final Object TAKEN = new Object();

  private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Object[].class);
  private static final AtomicIntegerFieldUpdater<InboxChunk> FILLED =
      AtomicIntegerFieldUpdater.newUpdater(InboxChunk.class, "filledAtLeast");

  static {
    // The first use of a VarHandle takes heap, which a loop that sleeps or closes may not have.
    InboxChunk chunk = new InboxChunk();
    chunk.swap(0, chunk.get(0), null);
  }

  /** How many callbacks the earlier chunks hold. It may wrap. */
  final int start;

  private final @Nullable Object[] slots = new Object[LINK + 1];

  /** Where the search for the end begins. A slow thread may set it back. */
  private volatile int filledAtLeast;

  InboxChunk() {
    start = 0;
  }

  private InboxChunk(InboxChunk previous, Runnable first) {
    start = previous.start + LINK;
    slots[0] = first;
  }

  static boolean isFilled(@Nullable Object content) {
    return content != null && content != ASLEEP && content != SEALED;
  }

  /** The first slot that is not filled, or else {@link #LINK}. */
  int end() {
    int at = filledAtLeast;
    while (at < LINK && isFilled(get(at))) {
      at++;
    }
    return at;
  }

  @Nullable Object get(int at) {
    return SLOT.getVolatile(slots, at);
  }

  boolean swap(int at, @Nullable Object expected, @Nullable Object content) {
    return SLOT.compareAndSet(slots, at, expected, content);
  }

  /** The usual case, in which the end is where the last thread left it, and is empty. */
  boolean tryAdd(Runnable callback) {
    int at = filledAtLeast;
    return at < LINK && fill(at, null, callback);
  }

  /** Adds the callback at the end, unless that no longer holds what was {@code seen} there. */
  boolean fill(int end, @Nullable Object seen, Runnable callback) {
    if (end == LINK) {
      return swap(LINK, seen, new InboxChunk(this, callback));
    }
    boolean filled = swap(end, seen, callback);
    if (filled) {
      FILLED.lazySet(this, end + 1);
    }
    return filled;
  }

  void copyTo(ReadyQueue ready, int from, int to) {
    ready.addAll(slots, from, to);
  }

  /** Lets go of callbacks that have been taken. */
  void forget(int from, int to) {
    Arrays.fill(slots, from, to, TAKEN);
  }

  /** Returns the next chunk. A dead chunk in the old generation would keep all later ones alive. */
  InboxChunk unlink() {
    InboxChunk next = (InboxChunk) requireNonNull(get(LINK));
    swap(LINK, next, TAKEN);
    return next;
  }
}
