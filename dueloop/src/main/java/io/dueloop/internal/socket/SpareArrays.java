package io.dueloop.internal.socket;

import org.jspecify.annotations.Nullable;

/**
 * The arrays that a loop's {@link ByteQueue}s have given up, for the next that needs one. A fresh
 * array is not in the processor's cache, which costs more than the copy into it.
 *
 * <p>It keeps at most one array for each power of two up to {@link #LARGEST}, so 128 KiB in all.
 */
public final class SpareArrays {
  private static final int SMALLEST = 64;
  private static final int LARGEST = SharedBuffers.SIZE;

  private final byte[] @Nullable [] bySize = new byte[indexFor(LARGEST) + 1][];

  private static int indexFor(int length) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(length - 1);
  }

  /** An array of at least this length, with any contents. */
  byte[] take(int length) {
    if (length > LARGEST) {
      return new byte[length];
    }
    int index = indexFor(Math.max(length, SMALLEST));
    byte[] spare = bySize[index];
    bySize[index] = null;
    return spare != null ? spare : new byte[1 << index];
  }

  /** For an array from {@link #take} that nothing uses any more. */
  void giveBack(byte[] array) {
    if (array.length >= SMALLEST && array.length <= LARGEST) {
      bySize[indexFor(array.length)] = array;
    }
  }
}
