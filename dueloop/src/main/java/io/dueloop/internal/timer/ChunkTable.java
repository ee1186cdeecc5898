package io.dueloop.internal.timer;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.util.Nanos;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The open chunks by number. A timer's <em>location</em> is its chunk's number and its slot in one
 * {@code int}, which is enough for more than 250 million timers.
 *
 * <p>Removals are gathered and then made together. Among a million timers each is a miss in the
 * processor's cache, and in a tight loop those misses overlap.
 */
final class ChunkTable {
  private static final int MOST_CHUNKS = Integer.MAX_VALUE / TimerChunk.CAPACITY;

  private final Consumer<TimerChunk> whenWasteful;
  private final int[] removals = new int[256];
  private final BitSet taken = new BitSet();
  private @Nullable TimerChunk[] chunks = {};
  private int removalCount;

  /** No number below this is free. */
  private int firstFree;

  ChunkTable(Consumer<TimerChunk> whenWasteful) {
    this.whenWasteful = whenWasteful;
  }

  TimerChunk open(long window, boolean finest, boolean crowded) {
    int number = Objects.checkIndex(taken.nextClearBit(firstFree), MOST_CHUNKS);
    if (number == chunks.length) {
      chunks = Arrays.copyOf(chunks, 2 * number + 1);
    }
    TimerChunk chunk = new TimerChunk(number, window, finest, crowded);
    chunks[number] = chunk;
    taken.set(number);
    firstFree = number + 1;
    return chunk;
  }

  void free(TimerChunk chunk) {
    chunks[chunk.number] = null;
    taken.clear(chunk.number);
    firstFree = Math.min(firstFree, chunk.number);
  }

  private TimerChunk chunkAt(int location) {
    return requireNonNull(chunks[location / TimerChunk.CAPACITY]);
  }

  void remove(int location) {
    removals[removalCount++] = location;
  }

  /**
   * Puts a timer in the slot of the last removal that has not been made yet, which saves both that
   * removal and the search for a chunk. Returns false if there is none, or if its chunk is near or
   * would be sorted too late for this timer.
   */
  boolean reuseSlot(TimerEntry timer, long deadline) {
    if (removalCount == 0 || deadline == Nanos.NEVER) {
      return false;
    }
    int last = removalCount - 1;
    TimerChunk chunk = chunkAt(removals[last]);
    if (chunk.finest || deadline < chunk.sortAt) {
      return false;
    }
    chunk.put(removals[last] % TimerChunk.CAPACITY, timer);
    removalCount = last;
    return true;
  }

  /** If so, {@link #settle} must come before the next {@link #remove}. */
  boolean isFull() {
    return removalCount == removals.length;
  }

  /** Makes the removals. Call it before looking into a chunk, or freeing one. */
  void settle() {
    int count = removalCount;
    removalCount = 0;
    for (int i = 0; i < count; i++) {
      chunkAt(removals[i]).remove(removals[i] % TimerChunk.CAPACITY);
    }
    for (int i = 0; i < count; i++) {
      TimerChunk chunk = chunks[removals[i] / TimerChunk.CAPACITY];
      if (chunk != null && chunk.isWasteful()) {
        whenWasteful.accept(chunk);
      }
    }
  }

  void clear() {
    chunks = new TimerChunk[0];
    taken.clear();
    firstFree = 0;
  }
}
