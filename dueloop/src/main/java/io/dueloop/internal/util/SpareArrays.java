package io.dueloop.internal.util;

import java.util.ArrayDeque;

/**
 * A few large arrays that the {@link ByteQueue}s of one loop borrow in turn. A stream in bulk fills
 * and empties its queue at each read, and a new array each time would cost more than the copy: it
 * must be zeroed, and is not in the processor's cache.
 */
public final class SpareArrays {
  private static final int SIZE = 64 << 10;
  private static final int MOST = 16;

  private final ArrayDeque<byte[]> spare = new ArrayDeque<>(0);

  /** An array of at least this size, whose contents are arbitrary. */
  byte[] borrow(int size) {
    if (size < SIZE / 4 || size > SIZE) {
      return new byte[size];
    }
    return spare.isEmpty() ? new byte[SIZE] : spare.pop();
  }

  /** Nobody may use the array, or a view of it, after this. */
  void giveBack(byte[] array) {
    if (array.length == SIZE && spare.size() < MOST) {
      spare.push(array);
    }
  }
}
