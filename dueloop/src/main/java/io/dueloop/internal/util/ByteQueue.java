package io.dueloop.internal.util;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Bytes, first in first out, in one array. An empty queue holds no array. */
public final class ByteQueue {
  private static final byte[] NONE = {};
  private static final int LARGEST = Integer.MAX_VALUE - 8;

  private byte[] bytes = NONE;
  private int start;
  private int end;
  private @Nullable SpareArrays spares;

  /** From now on, large arrays come from there, and go back once a read has emptied the queue. */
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
    byte[] target = wanted <= bytes.length ? bytes : newArray((int) wanted);
    System.arraycopy(bytes, start, target, 0, size);
    moveInto(target, size);
  }

  private byte[] newArray(int size) {
    return spares == null ? new byte[size] : spares.borrow(size);
  }

  /** Makes room for this many bytes in all, and for no more. */
  public void reserve(int total) {
    if (total > bytes.length - start) {
      moveInto(Arrays.copyOfRange(bytes, start, start + total), size());
    }
  }

  private void moveInto(byte[] target, int size) {
    bytes = target;
    start = 0;
    end = size;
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
    for (int at = start + from; at <= end - pattern.length; at++) {
      if (bytes[at] == pattern[0]
          && Arrays.equals(bytes, at, at + pattern.length, pattern, 0, pattern.length)) {
        return at - start;
      }
    }
    return -1;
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
      if (spares != null) {
        spares.giveBack(bytes);
      }
      clear();
    }
  }

  public void clear() {
    moveInto(NONE, 0);
  }
}
