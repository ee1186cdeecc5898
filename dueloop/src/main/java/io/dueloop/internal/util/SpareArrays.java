package io.dueloop.internal.util;

import java.util.ArrayDeque;
import java.util.Iterator;

/**
 * A few large arrays that the {@link ByteQueue}s of one loop borrow in turn. A stream in bulk fills
 * and empties its queue at each read, and a new array each time would cost more than the copy: it
 * must be zeroed, and is not in the processor's cache.
 */
public final class SpareArrays {
  private static final int SMALLEST = 16 << 10;
  private static final int LARGEST = 256 << 10;
  private static final int MOST_BYTES = 1 << 20;

  /** The one that came back last is first, since it is the likeliest to be in the cache. */
  private final ArrayDeque<byte[]> spare = new ArrayDeque<>(0);

  private int spareBytes;

  /** An array of at least this size, whose contents are arbitrary. */
  byte[] borrow(int size) {
    if (size <= SMALLEST / 2 || size > LARGEST) {
      return new byte[size];
    }
    for (Iterator<byte[]> each = spare.iterator(); each.hasNext(); ) {
      byte[] array = each.next();
      if (array.length >= size) {
        each.remove();
        spareBytes -= array.length;
        return array;
      }
    }
    return new byte[2 * Integer.highestOneBit(size - 1)];
  }

  /** Nobody may use the array, or a view of it, after this. */
  void giveBack(byte[] array) {
    if (array.length >= SMALLEST && array.length <= LARGEST) {
      spare.push(array);
      spareBytes += array.length;
      while (spareBytes > MOST_BYTES) {
        spareBytes -= spare.removeLast().length;
      }
    }
  }
}
