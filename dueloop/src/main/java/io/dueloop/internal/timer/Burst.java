package io.dueloop.internal.timer;

import io.dueloop.internal.queue.ReadyQueue;

/**
 * Very many timers that were found due together, and are sorted as the batch runs, so that the
 * first need not wait for that. Their places in the ready queue are taken at once, and filled when
 * the loop gets there.
 *
 * <p>Most are in chunks, each of which is sorted when its first timer may be next. The others are
 * in order already, and stand at the end of those places until they are merged in. No deadline
 * changes meanwhile: a timer that is cancelled or moved stays, dead, as it would in the ready
 * queue.
 *
 * <p>Only the constructor takes memory, so a full heap cannot stop it half-way.
 */
final class Burst implements ReadyQueue.Filler {
  private static final int FILLED_AT_ONCE = 64;

  private final ReadyQueue ready;
  private final ChunkHeap chunks = new ChunkHeap();
  private final SortedRun sorter = new SortedRun();

  /** The places from here to {@link #nextOther} are empty. */
  private int nextPlace;

  private int nextOther;
  private int end;

  Burst(ReadyQueue ready, int chunkCount) {
    this.ready = ready;
    chunks.reserve(chunkCount);
    sorter.reserve(TimerChunk.CAPACITY);
  }

  /** Takes over a chunk that is closed and wholly due. */
  void add(TimerChunk chunk) {
    chunk.sortAt = chunk.firstDeadline;
    chunks.add(chunk);
  }

  /** Takes places for the chunks' timers. The others must be added to the ready queue next. */
  void takePlaces(int count) {
    nextPlace = ready.reserve(count, this);
    nextOther = ready.tail();
  }

  void othersAdded() {
    end = ready.tail();
  }

  @Override
  public boolean fillNext() {
    for (int left = FILLED_AT_ONCE; left > 0 && !chunks.isEmpty(); left--) {
      ready.set(nextPlace++, takeFirst());
    }
    return !chunks.isEmpty();
  }

  private TimerEntry takeFirst() {
    TimerChunk chunk = chunks.first();
    for (; !chunk.isSorted(); chunk = chunks.first()) {
      chunk.sort(sorter);
      chunks.siftDown(chunk);
    }
    TimerEntry timer = chunk.first();
    if (nextOther != end && ((TimerEntry) ready.get(nextOther)).precedes(timer)) {
      return (TimerEntry) ready.vacate(nextOther++);
    }
    chunk.removeFirst();
    if (chunk.size() == 0) {
      chunks.remove(chunk);
    } else {
      chunks.siftDown(chunk);
    }
    if (timer.isQueued()) {
      timer.markDue();
    }
    return timer;
  }
}
