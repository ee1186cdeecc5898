package io.dueloop.internal.timer;

import io.dueloop.internal.util.Nanos;
import java.util.Arrays;
import java.util.function.Consumer;

/** Chunks in a binary heap, by {@link TimerChunk#sortAt}. */
final class ChunkHeap {
  private TimerChunk[] chunks = {};
  private int size;

  boolean isEmpty() {
    return size == 0;
  }

  TimerChunk first() {
    return chunks[0];
  }

  long firstSortAt() {
    return size == 0 ? Nanos.NEVER : chunks[0].sortAt;
  }

  void add(TimerChunk chunk) {
    if (size == chunks.length) {
      chunks = Arrays.copyOf(chunks, 2 * size + 1);
    }
    chunk.heapIndex = size++;
    advance(chunk, chunk.sortAt);
  }

  /** Has a chunk sorted earlier. It makes no call: see {@code StackRoom}. */
  void advance(TimerChunk chunk, long sortAt) {
    chunk.sortAt = sortAt;
    int hole = chunk.heapIndex;
    while (hole > 0) {
      TimerChunk parent = chunks[(hole - 1) / 2];
      if (parent.sortAt <= sortAt) {
        break;
      }
      chunks[hole] = parent;
      parent.heapIndex = hole;
      hole = (hole - 1) / 2;
    }
    chunks[hole] = chunk;
    chunk.heapIndex = hole;
  }

  private void siftDown(TimerChunk chunk) {
    int hole = chunk.heapIndex;
    for (int child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
      if (child + 1 < size && chunks[child + 1].sortAt < chunks[child].sortAt) {
        child++;
      }
      if (chunk.sortAt <= chunks[child].sortAt) {
        break;
      }
      put(hole, chunks[child]);
      hole = child;
    }
    put(hole, chunk);
  }

  @SuppressWarnings("NullAway") // Places beyond size are never read.
  void remove(TimerChunk chunk) {
    TimerChunk last = chunks[--size];
    chunks[size] = null;
    if (chunk.heapIndex < size) {
      last.heapIndex = chunk.heapIndex;
      siftDown(last);
      advance(last, last.sortAt);
    }
  }

  private void put(int index, TimerChunk chunk) {
    chunks[index] = chunk;
    chunk.heapIndex = index;
  }

  /** Shows each timer that is due. Only a chunk that is to be sorted by then can hold one. */
  void forEachDue(long time, Consumer<TimerEntry> visitor) {
    visit(0, time, visitor);
  }

  private void visit(int index, long time, Consumer<TimerEntry> visitor) {
    if (index < size && chunks[index].sortAt <= time) {
      chunks[index].forEachDue(time, visitor);
      visit(2 * index + 1, time, visitor);
      visit(2 * index + 2, time, visitor);
    }
  }

  void clear() {
    size = 0;
    chunks = new TimerChunk[0];
  }
}
