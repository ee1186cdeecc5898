package io.dueloop.internal.timer;

import io.dueloop.internal.queue.ReadyQueue;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.StackRoom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Pending timers, earliest first; equal deadlines fire in the order they were set. Only the loop's
 * owner may change it.
 *
 * <p>While there are few, a {@link TimerHeap} is all there is. Beyond that, a timer that is not yet
 * near goes unsorted into a {@link TimerChunk}, whose window is a small part of the time that is
 * left. Shortly before the window begins, the chunk's timers are placed again, in narrower windows.
 * The narrowest is sorted into a {@link SortedRun} when its first timer is due, and timers fire
 * from that run and the heap, whichever has the earlier. Most are cancelled before that, and are
 * never sorted at all. Upkeep is by the chunk or the run, so none of it is a long pause.
 *
 * <p>When very many are due together, their chunks leave unsorted, as a {@link Burst}.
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

  /** Sorting this many takes about a millisecond. */
  private static final int MOST_SORTED_AT_ONCE = 16_384;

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
  private final int mostSortedAtOnce;

  /**
   * The chunk that is filling, by level and window. It is only a cache: a miss starts a new one.
   */
  private @Nullable TimerChunk[] filling = {};

  private long chunksMade;
  private long nextOrder;
  private int live;

  /** The last burst took all that had been set before this order, for this time or earlier. */
  private long burstOrder;

  private long burstTime = Long.MIN_VALUE;

  /** Whether a chunk is being emptied, for which the stack is known to have room. */
  private boolean draining;

  /** Whether memory ran out while that chunk was emptied. */
  private boolean outOfMemory;

  /** The loop's time, as last seen. If it is stale, windows are wider than they need be. */
  private long present;

  public TimerQueue() {
    this(MOST_SORTED_AT_ONCE);
  }

  TimerQueue(int mostSortedAtOnce) {
    this.mostSortedAtOnce = mostSortedAtOnce;
  }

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
    if (holdsInChunk(entry) && deadline >= entry.deadline() && deadline != Nanos.NEVER) {
      table.chunkAt(entry.location()).postpone(entry, deadline, nextOrder++);
      return;
    }
    compactIfNeeded();
    add(timer.detachFrom(this), deadline);
  }

  /** Cancels a timer for good, whatever its state. */
  public void cancel(TimerEntry timer) {
    timer.current().cancelIn(this);
  }

  boolean holdsInChunk(TimerEntry entry) {
    return entry.location() >= 0 && !isInBurst(entry);
  }

  /** For an entry whose state says that it is queued. */
  boolean isInBurst(TimerEntry entry) {
    return entry.deadline() <= burstTime && entry.order() < burstOrder;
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
    chunk.add(timer, deadline);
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
    chunks.reserve(1);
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
  void remove(int location, long deadline) {
    if (location >= 0) {
      table.remove(location, deadline);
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
      while (!chunks.isEmpty() && chunks.firstSortAt() <= runEnd && run.size() < mostSortedAtOnce) {
        run.reserve(chunks.first().size());
        redistribute(chunks.first(), from, runEnd);
      }
    } finally {
      run.sort();
    }
  }

  /**
   * Empties a chunk: the timers up to {@code runEnd} into the run, and the others into their places
   * as seen at {@code from}. What needs memory, and cannot be done without, comes before the first
   * change.
   */
  private void redistribute(TimerChunk chunk, long from, long runEnd) {
    heap.reserve(chunk.size());
    chunks.remove(chunk);
    table.close(chunk);
    draining = true;
    outOfMemory = false;
    int end = chunk.readDeadlines(scratch);
    for (int slot = 0; slot < end; slot++) {
      TimerEntry timer = chunk.take(slot);
      if (timer == null) {
        continue;
      }
      if (scratch[slot] <= runEnd) {
        timer.setLocation(TimerEntry.IN_RUN);
        run.add(timer, scratch[slot]);
      } else {
        placeAgain(timer, scratch[slot], from);
      }
    }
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
    if (nextWakeUp() > now) {
      return 0;
    }
    return chunks.countWhollyDue(now) > mostSortedAtOnce
        ? moveAsBurst(now, floor, ready)
        : moveInOrder(now, floor, ready);
  }

  private long moveInOrder(long now, long floor, ReadyQueue ready) {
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

  /** All that needs memory comes before the first timer leaves. */
  private long moveAsBurst(long now, long floor, ReadyQueue ready) {
    List<TimerChunk> reached = new ArrayList<>();
    chunks.forEachUpTo(now, reached::add);
    for (TimerChunk chunk : reached) {
      if (chunk.size() == 0 || !chunk.isWhollyDue(now)) {
        redistribute(chunk, now, NO_RUN);
      }
    }
    Burst burst = new Burst(ready, reached.size());
    ready.makeRoom(countDue(now) + 1);

    long lateness = 0;
    int count = 0;
    while (chunks.firstSortAt() <= now) {
      TimerChunk chunk = chunks.first();
      chunks.remove(chunk);
      table.close(chunk);
      burst.add(chunk);
      count += chunk.size();
      lateness += chunk.latenessAt(now);
    }
    live -= count;
    burstTime = now;
    burstOrder = nextOrder;
    burst.takePlaces(count);
    lateness += moveInOrder(now, floor, ready);
    burst.othersAdded();
    return lateness;
  }

  /** Shows each live timer that is due by {@code time}, in no order. */
  public void forEachDue(long time, Consumer<TimerEntry> visitor) {
    forEachSortedDue(time, visitor);
    chunks.forEachUpTo(time, chunk -> chunk.forEachDue(time, visitor));
  }

  private void forEachSortedDue(long time, Consumer<TimerEntry> visitor) {
    table.settle();
    heap.forEachDue(time, visitor);
    run.forEachDue(time, visitor);
  }

  /** How many live timers are due by {@code time}. */
  int countDue(long time) {
    int[] count = {0};
    Consumer<TimerEntry> counter = timer -> count[0]++;
    forEachSortedDue(time, counter);
    chunks.forEachUpTo(
        time,
        chunk -> {
          if (chunk.isWhollyDue(time)) {
            count[0] += chunk.size();
          } else {
            chunk.forEachDue(time, counter);
          }
        });
    return count[0];
  }

  /** The earliest deadline among those, or else {@code time}. It sorts nothing. */
  long earliestDue(long time) {
    long[] earliest = {time};
    Consumer<TimerEntry> finder = timer -> earliest[0] = Math.min(earliest[0], timer.deadline());
    forEachSortedDue(time, finder);
    chunks.forEachUpTo(
        time,
        chunk -> {
          if (chunk.firstDeadline < earliest[0]) {
            chunk.forEachDue(time, finder);
          }
        });
    return earliest[0];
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
