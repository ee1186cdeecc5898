package io.dueloop.internal.timer;

import io.dueloop.internal.queue.ReadyQueue;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.StackRoom;
import java.util.Arrays;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Pending timers, earliest first; equal deadlines fire in the order they were set. Only the loop's
 * owner may change it.
 *
 * <p>Timers fire from a {@link TimerHeap}, which keeps the order exact. While that is small, it is
 * all there is. Beyond that, a timer that is not yet near goes unsorted into a {@link TimerChunk},
 * whose window is a small part of the time that is left. Shortly before the window begins, the
 * chunk's timers are placed again: in narrower windows, and at last in the heap. Most timers are
 * cancelled before that, and are never sorted at all. All upkeep is by the chunk, so none of it is
 * a long pause.
 */
public final class TimerQueue {
  private static final int HEAP_ALONE = 128;

  /** A timer with less time left than this, about half a millisecond, goes in the heap. */
  private static final int NEAR_BITS = 19;

  /** Each doubling of the time left is cut into 16 windows. */
  private static final int WINDOW_BITS = 4;

  /** Narrower windows than this, about 0.13 ms, would only wake the loop more often. */
  private static final int FINEST_LEVEL = 17;

  private static final int WINDOWS_PER_LEVEL = 2 << WINDOW_BITS;

  private final TimerHeap heap = new TimerHeap();
  private final ChunkTable table = new ChunkTable(chunk -> redistribute(chunk, this.present));
  private final TreeSet<TimerChunk> chunks = new TreeSet<>();
  private final long[] scratch = new long[TimerChunk.CAPACITY];

  /**
   * The chunk that is filling, by level and window. It is only a cache: a miss starts a new one.
   */
  private @Nullable TimerChunk[] filling = {};

  private long nextSortAt = Nanos.NEVER;
  private long chunksMade;
  private long nextOrder;
  private int live;

  /** Whether a chunk is being emptied, for which the stack is known to have room. */
  private boolean draining;

  /** Whether memory ran out while that chunk was emptied. */
  private boolean outOfMemory;

  /** The loop's time, as last seen. If it is stale, windows are wider than they need be. */
  private long present;

  /** Sets a timer that is new or has run. */
  public void add(TimerEntry timer, long deadline) {
    timer.setDeadline(deadline, nextOrder++);
    place(timer, deadline, present);
    live++;
  }

  /** Sets a timer that is not cancelled, as if it were new. */
  public void reschedule(TimerEntry timer, long deadline) {
    compactIfNeeded();
    add(timer.detachFrom(this), deadline);
  }

  /** Cancels a timer for good, whatever its state. */
  public void cancel(TimerEntry timer) {
    timer.current().cancelIn(this);
  }

  private void place(TimerEntry timer, long deadline, long from) {
    long left = deadline - from;
    if (live < HEAP_ALONE
        || deadline <= from
        || left >> NEAR_BITS == 0
        || deadline == Nanos.NEVER) {
      heap.add(timer);
      return;
    }
    int level =
        Math.max(FINEST_LEVEL, Long.SIZE - 1 - Long.numberOfLeadingZeros(left) - WINDOW_BITS);
    long window = deadline >> level;
    int index =
        (level - FINEST_LEVEL) * WINDOWS_PER_LEVEL + (int) (window & (WINDOWS_PER_LEVEL - 1));
    TimerChunk chunk = index < filling.length ? filling[index] : null;
    if (chunk == null || chunk.window != window || !chunk.hasRoom()) {
      chunk =
          newChunk(
              index, level, window, chunk != null && chunk.window == window && chunk.wasCrowded());
    }
    chunk.add(timer);
  }

  /**
   * Opens a chunk, and picks the time at which to sort it: a pseudo-random point in the window
   * before its own. That keeps the chunks of one crowded window from being sorted all at once.
   */
  private TimerChunk newChunk(int index, int level, long window, boolean crowded) {
    if (!draining) {
      StackRoom.ensure();
    }
    long scrambled = ++chunksMade * 0x9E3779B97F4A7C15L;
    TimerChunk chunk =
        table.open(window, (window << level) - (scrambled >>> (Long.SIZE - level)), crowded);
    if (index >= filling.length) {
      filling = Arrays.copyOf(filling, index + WINDOWS_PER_LEVEL);
    }
    chunks.add(chunk);
    nextSortAt = Math.min(nextSortAt, chunk.sortAt);
    filling[index] = chunk;
    return chunk;
  }

  /**
   * Does the upkeep that earlier removals call for. Call it before {@link #remove}: it may move any
   * timer.
   */
  void compactIfNeeded() {
    if (table.isFull() || heap.isMostlyDead()) {
      StackRoom.ensure();
      dropCancelled();
    }
  }

  /** Takes out a timer that is being cancelled, or is about to move. */
  void remove(int location) {
    if (location == TimerEntry.IN_HEAP) {
      heap.oneDied();
    } else {
      table.remove(location);
    }
    live--;
  }

  /** What needs memory, and cannot be done without, comes before the first change. */
  private void redistribute(TimerChunk chunk, long from) {
    ObjLongConsumer<TimerEntry> taker = (timer, deadline) -> placeAgain(timer, deadline, from);
    heap.reserve(chunk.size());
    chunks.remove(chunk);
    nextSortAt = chunks.isEmpty() ? Nanos.NEVER : chunks.first().sortAt;
    table.close(chunk);
    draining = true;
    outOfMemory = false;
    chunk.drain(scratch, taker);
    draining = false;
  }

  /** With no memory for narrower chunks, the rest go in the heap, which is right for any timer. */
  private void placeAgain(TimerEntry timer, long deadline, long from) {
    try {
      if (!outOfMemory) {
        place(timer, deadline, from);
        return;
      }
    } catch (OutOfMemoryError full) {
      outOfMemory = true;
    }
    heap.add(timer);
  }

  private void sortFirstChunk() {
    redistribute(chunks.first(), nextSortAt);
  }

  /** How many timers are alive. Another thread may ask, and gets a recent answer. */
  public int pending() {
    return live;
  }

  /** Does the upkeep that cancellations call for. The loop calls it before each wait. */
  public void dropCancelled() {
    table.settle();
    heap.dropCancelled();
  }

  /** When the queue next needs the loop. No live timer is due before this. */
  public long nextWakeUp() {
    return Math.min(heap.firstDeadline(), nextSortAt);
  }

  /** The first live timer's deadline. Finding it may sort timers ahead of their time. */
  public long firstDeadline() {
    dropCancelled();
    while (nextSortAt < heap.firstDeadline()) {
      sortFirstChunk();
    }
    return heap.firstDeadline();
  }

  /**
   * Moves the timers that are due by {@code now} to the ready queue, in their order.
   *
   * @return the sum of how late they are, each counted from {@code floor} at the earliest
   */
  long moveDue(long now, long floor, ReadyQueue ready) {
    present = now;
    table.settle();
    long lateness = 0;
    while (nextWakeUp() <= now) {
      if (nextSortAt <= heap.firstDeadline()) {
        sortFirstChunk();
        continue;
      }
      ready.makeRoom(1);
      TimerEntry timer = heap.removeFirst();
      if (timer.isQueued()) {
        live--;
        timer.markDue();
        ready.add(timer);
        lateness += now - Math.max(timer.deadline(), floor);
      }
    }
    return lateness;
  }

  /** Shows each live timer that is due by {@code time}, in no order. */
  public void forEachDue(long time, Consumer<TimerEntry> visitor) {
    table.settle();
    heap.forEachDue(time, visitor);
    chunks.stream()
        .takeWhile(chunk -> chunk.sortAt <= time)
        .forEach(
            chunk ->
                chunk.forEach(
                    timer -> {
                      if (timer.deadline() <= time) {
                        visitor.accept(timer);
                      }
                    }));
  }

  public void cancelAll() {
    forEachDue(Nanos.NEVER, TimerEntry::atClose);
    heap.clear();
    chunks.clear();
    table.clear();
    filling = new TimerChunk[0];
    nextSortAt = Nanos.NEVER;
    live = 0;
  }
}
