package io.dueloop.internal.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Bytes, first in first out, in one array. An empty queue holds no array. */
public final class ByteQueue {
  private static final byte[] NONE = {};
  private static final int LARGEST = Integer.MAX_VALUE - 8;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = LOW_BITS << 7;

  private byte[] bytes = NONE;
  private int start;
  private int end;
  private @Nullable SpareArrays spares;

  /**
   * From now on, large arrays come from there, and go back once the queue is emptied or outgrows
   * them.
   */
  public void borrowFrom(SpareArrays spares) {
    this.spares = spares;
  }

  public int size() {
    return end - start;
  }

  public boolean isEmpty() {
    return start == end;
  }

  /** Takes all that remains in {@code data}. */
  public void add(ByteBuffer data) {
    int count = data.remaining();
    if (count > bytes.length - end) {
      makeRoom(count);
    }
    data.get(bytes, end, count);
    end += count;
  }

  /** Leaves at least as much free as it copies, so adding takes amortized constant time. */
  private void makeRoom(int count) {
    int size = size();
    long wanted = Math.max(Math.addExact(size, count), Math.min(2L * size + count, LARGEST));
    moveInto(wanted <= bytes.length ? bytes : newArray((int) wanted));
  }

  private byte[] newArray(int size) {
    return spares == null ? new byte[size] : spares.borrow(size);
  }

  /** Makes room for this many bytes in all, with no allowance for growth. */
  public void reserve(int total) {
    if (total > bytes.length - start) {
      moveInto(newArray(total));
    }
  }

  private void moveInto(byte[] target) {
    int size = size();
    System.arraycopy(bytes, start, target, 0, size);
    byte[] old = bytes;
    bytes = target;
    start = 0;
    end = size;
    if (old != target) {
      giveBack(old);
    }
  }

  private void giveBack(byte[] array) {
    if (spares != null) {
      spares.giveBack(array);
    }
  }

  /** The contents, until the queue next changes. Reading from the view removes nothing. */
  public ByteBuffer view() {
    return ByteBuffer.wrap(bytes, start, size());
  }

  public byte get(int index) {
    return bytes[start + index];
  }

  /** The first index, not before {@code from}, at which {@code pattern} stands, or -1. */
  public int indexOf(byte[] pattern, int from) {
    int limit = end - pattern.length + 1;
    for (int at = start + from; (at = find(pattern[0], at, limit)) < limit; at++) {
      if (pattern.length == 1
          || Arrays.equals(bytes, at, at + pattern.length, pattern, 0, pattern.length)) {
        return at - start;
      }
    }
    return -1;
  }

  /**
   * Where the byte first stands in this part of the array, or else a place not below {@code limit}.
   * It looks at eight bytes at a time: subtracting one from each sets the high bit of a zero, and
   * of no byte before the first zero that did not have it already.
   */
  private int find(byte wanted, int from, int limit) {
    long inEachByte = Byte.toUnsignedLong(wanted) * LOW_BITS;
    int at = from;
    for (; at <= limit - Long.BYTES; at += Long.BYTES) {
      long differences = (long) WORDS.get(bytes, at) ^ inEachByte;
      long zeros = (differences - LOW_BITS) & ~differences & HIGH_BITS;
      if (zeros != 0) {
        return at + Long.numberOfTrailingZeros(zeros) / Byte.SIZE;
      }
    }
    while (at < limit && bytes[at] != wanted) {
      at++;
    }
    return at;
  }

  /** The first bytes as UTF-8. They stay in the queue. */
  public String text(int count) {
    return new String(bytes, start, count, UTF_8);
  }

  public byte[] take(int count) {
    byte[] taken = bytes;
    if (count == taken.length) {
      clear();
    } else {
      taken = Arrays.copyOfRange(bytes, start, start + count);
      drop(count);
    }
    return taken;
  }

  /** Moves as many bytes as fit, and returns how many. */
  public int moveTo(ByteBuffer target) {
    int count = Math.min(size(), target.remaining());
    target.put(bytes, start, count);
    drop(count);
    return count;
  }

  public void drop(int count) {
    start += count;
    if (start >= end) {
      byte[] old = bytes;
      clear();
      giveBack(old);
    }
  }

  /** Unlike {@link #drop}, it gives no array back, so a view that is in use stays as it is. */
  public void clear() {
    bytes = NONE;
    start = 0;
    end = 0;
  }
}
