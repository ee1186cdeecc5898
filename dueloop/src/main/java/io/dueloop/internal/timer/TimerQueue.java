package io.dueloop.internal.timer;

import io.dueloop.internal.queue.ReadyQueue;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.StackRoom;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Pending timers, earliest first; equal deadlines fire in the order they were set. Only the loop's
 * owner may change it.
 *
 * <p>A timer is in one of four places:
 *
 * <pre>
 * set --+-- few timers, or under 1 ms left --&gt; heap ------------------------+
 *       |                                       ^                           | due
 *       |                                       | under 1 ms left           v
 *       +-- otherwise --&gt; wide chunk --&gt; narrower chunks --&gt; run -- due --&gt; ready
 * </pre>
 *
 * <ul>
 *   <li>The {@link TimerHeap} keeps exact order, and is right for any timer.
 *   <li>A {@link TimerChunk} holds timers unsorted, for a window that is a small part of the time
 *       that is left. Shortly before the window begins, they are placed again, in narrower windows.
 *       Most timers are cancelled in a chunk, and are never sorted at all.
 *   <li>The chunks of a narrowest window are sorted into the {@link SortedRun} when their first
 *       timer is due.
 *   <li>The {@link ReadyQueue} takes due timers from the run or the heap, whichever has the
 *       earlier.
 * </ul>
 */
public final class TimerQueue {
  private static final int HEAP_ALONE = 128;

  /** The narrowest window is about 1 ms. A timer with less time left goes in the heap. */
  private static final int FINEST_LEVEL = 20;

  /** The narrowest windows reach about 130 ms ahead, so that few timers are placed three times. */
  private static final int FINEST_REACH_BITS = 27;

  private static final int FINEST_WINDOWS = 2 << (FINEST_REACH_BITS - FINEST_LEVEL);

  /** Beyond that, each doubling of the time left is cut into 16 windows. */
  private static final int WINDOW_BITS = 4;

  private static final int WINDOWS_PER_LEVEL = 2 << WINDOW_BITS;

  /**
   * Among more timers than the processor's cache holds, reusing slots costs more than it saves. It
   * scatters new timers over old chunks, which the garbage collector then has to scan.
   */
  private static final int MOST_REUSING_SLOTS = 50_000;

  /** The end of a run that takes no timer. */
  private static final long NO_RUN = Long.MIN_VALUE;

  private final TimerHeap heap = new TimerHeap();
  private final SortedRun run = new SortedRun();
  private final ChunkTable table =
      new ChunkTable(chunk -> redistribute(chunk, this.present, NO_RUN));
  private final ChunkHeap chunks = new ChunkHeap();
  private final long[] scratch = new long[TimerChunk.CAPACITY];

  /**
   * The chunk that is filling, by level and window. It is only a cache: a miss starts a new one.
   */
  private @Nullable TimerChunk[] filling = {};

  private long chunksMade;
  private long nextOrder;
  private int live;

  /** Whether a chunk is being emptied, for which the stack is known to have room. */
  private boolean draining;

  /** The loop's time, as last seen. If it is stale, windows are wider than they need be. */
  private long present;

  /** Sets a timer that is new or has run. */
  public void add(TimerEntry timer, long deadline) {
    timer.setDeadline(deadline, nextOrder++);
    if (live > MOST_REUSING_SLOTS || !table.reuseSlot(timer, deadline)) {
      place(timer, deadline, present);
    }
    live++;
  }

  /**
   * Sets a timer that is not cancelled, as if it were new. One that is only postponed stays in its
   * chunk, unless it is for ever, which must leave the loop nothing to wait for.
   */
  public void reschedule(TimerEntry timer, long deadline) {
    TimerEntry entry = timer.current();
    if (entry.isInChunk() && deadline >= entry.deadline() && deadline != Nanos.NEVER) {
      entry.setDeadline(deadline, nextOrder++);
      return;
    }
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
        || left >> FINEST_LEVEL == 0
        || deadline == Nanos.NEVER) {
      heap.add(timer);
      return;
    }
    int doubling = Long.SIZE - 1 - Long.numberOfLeadingZeros(left);
    boolean finest = doubling < FINEST_REACH_BITS;
    int level = finest ? FINEST_LEVEL : doubling - WINDOW_BITS;
    long window = deadline >> level;
    int index =
        finest
            ? (int) window & (FINEST_WINDOWS - 1)
            : FINEST_WINDOWS
                + (doubling - FINEST_REACH_BITS) * WINDOWS_PER_LEVEL
                + ((int) window & (WINDOWS_PER_LEVEL - 1));
    TimerChunk chunk = index < filling.length ? filling[index] : null;
    if (chunk == null || chunk.window != window || !chunk.hasRoom()) {
      boolean crowded = chunk != null && chunk.window == window && chunk.wasCrowded();
      chunk = newChunk(index, level, deadline, crowded);
    } else if (deadline < chunk.sortAt) {
      chunks.advance(chunk, deadline);
    }
    chunk.add(timer);
  }

  /**
   * Opens a chunk, and picks the time at which to sort it. For the narrowest kind that is its first
   * deadline. For the others it is a pseudo-random point in the window before its own, which keeps
   * the chunks of one crowded window from being sorted all at once.
   */
  private TimerChunk newChunk(int index, int level, long deadline, boolean crowded) {
    if (!draining) {
      StackRoom.ensure();
    }
    if (index >= filling.length) {
      filling = Arrays.copyOf(filling, index + WINDOWS_PER_LEVEL);
    }
    long window = deadline >> level;
    long scrambled = ++chunksMade * 0x9E3779B97F4A7C15L;
    TimerChunk chunk = table.open(window, level == FINEST_LEVEL, crowded);
    chunk.sortAt =
        chunk.finest ? deadline : (window << level) - (scrambled >>> (Long.SIZE - level));
    chunks.add(chunk);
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
    if (location >= 0) {
      table.remove(location);
    } else if (location == TimerEntry.IN_HEAP) {
      heap.oneDied();
    }
    live--;
  }

  private void sortFirstChunk() {
    long from = chunks.firstSortAt();
    if (!chunks.first().finest || !run.isEmpty()) {
      redistribute(chunks.first(), from, NO_RUN);
      return;
    }
    long runEnd = from | ((1L << FINEST_LEVEL) - 1);
    try {
      while (!chunks.isEmpty() && chunks.firstSortAt() <= runEnd) {
        run.reserve(chunks.first().size());
        redistribute(chunks.first(), from, runEnd);
      }
    } finally {
      run.sort();
    }
  }

  /**
   * Empties a chunk: the timers up to {@code runEnd} into the run, and the others into their places
   * as seen at {@code from}. A timer leaves only once it has its new place, so an error loses none.
   */
  private void redistribute(TimerChunk chunk, long from, long runEnd) {
    chunk.close();
    draining = true;
    int end = chunk.readDeadlines(scratch);
    for (int slot = 0; slot < end; slot++) {
      TimerEntry timer = chunk.timerAt(slot);
      if (timer == null) {
        continue;
      }
      if (scratch[slot] <= runEnd) {
        timer.setLocation(TimerEntry.IN_RUN);
        run.add(timer, scratch[slot]);
      } else {
        place(timer, scratch[slot], from);
      }
      chunk.remove(slot);
    }
    draining = false;
    chunks.remove(chunk);
    table.free(chunk);
  }

  /** How many timers are alive. Another thread may ask, and gets a recent answer. */
  public int pending() {
    return live;
  }

  /** Does the upkeep that cancellations call for. The loop calls it before each wait. */
  public void dropCancelled() {
    table.settle();
    heap.dropCancelled();
    run.dropCancelled();
  }

  /** When the queue next needs the loop. No live timer is due before this. */
  public long nextWakeUp() {
    return Math.min(firstSorted(), chunks.firstSortAt());
  }

  private long firstSorted() {
    return Math.min(heap.firstDeadline(), run.firstDeadline());
  }

  /** The first live timer's deadline. Finding it may sort timers ahead of their time. */
  public long firstDeadline() {
    dropCancelled();
    while (chunks.firstSortAt() < firstSorted()) {
      sortFirstChunk();
    }
    return firstSorted();
  }

  /**
   * Moves the timers that are due by {@code now} to the ready queue, in their order.
   *
   * @param floor the {@code now} of the last call, or earlier
   * @return the sum of how late they are, each counted from {@code floor} at the earliest
   */
  long moveDue(long now, long floor, ReadyQueue ready) {
    present = now;
    table.settle();
    long lateness = 0;
    while (nextWakeUp() <= now) {
      if (chunks.firstSortAt() <= firstSorted()) {
        sortFirstChunk();
        continue;
      }
      long runAloneUntil = Math.min(heap.firstDeadline(), chunks.firstSortAt());
      if (run.firstDeadline() < runAloneUntil && run.first().isQueued()) {
        int before = run.size();
        lateness -= run.moveDue(Math.min(now, runAloneUntil - 1), ready);
        lateness += (before - run.size()) * now;
        live -= before - run.size();
        continue;
      }
      ready.makeRoom(1);
      TimerEntry timer = isRunFirst() ? run.removeFirst() : heap.removeFirst();
      if (timer.isQueued()) {
        live--;
        timer.markDue();
        ready.add(timer);
        lateness += now - Math.max(timer.deadline(), floor);
      }
    }
    return lateness;
  }

  private boolean isRunFirst() {
    return run.firstDeadline() == heap.firstDeadline()
        ? run.first().precedes(heap.first())
        : run.firstDeadline() < heap.firstDeadline();
  }

  /** Shows each live timer that is due by {@code time}, in no order. */
  public void forEachDue(long time, Consumer<TimerEntry> visitor) {
    table.settle();
    heap.forEachDue(time, visitor);
    run.forEachDue(time, visitor);
    chunks.forEachDue(time, visitor);
  }

  public void cancelAll() {
    forEachDue(Nanos.NEVER, TimerEntry::atClose);
    heap.clear();
    run.clear();
    chunks.clear();
    table.clear();
    filling = new TimerChunk[0];
    live = 0;
  }
}
