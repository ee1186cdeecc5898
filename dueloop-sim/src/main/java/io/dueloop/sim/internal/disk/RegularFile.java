package io.dueloop.sim.internal.disk;

import java.nio.ByteBuffer;
import java.nio.channels.FileLock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/**
 * A file's bytes as a reader sees them, and what it takes to go back to the last force: the size
 * then, and a copy of each sector that has changed since. So a force only forgets those copies.
 *
 * <p>Every byte of the array past the size is zero.
 */
final class RegularFile extends Inode {
  static final int SECTOR = 512;
  static final int LARGEST = 256 << 20;

  final List<FileLock> locks = new ArrayList<>();

  /** By offset. A sector past the forced size needs no copy, since it held nothing. */
  private final Map<Integer, byte[]> forcedSectors = new TreeMap<>();

  private byte[] data = {};
  private int size;
  private int forcedSize;
  private int smallestSinceForce;

  RegularFile(long number, long nowMillis) {
    super(number, nowMillis);
  }

  int size() {
    return size;
  }

  int forcedSize() {
    return forcedSize;
  }

  int smallestSinceForce() {
    return smallestSinceForce;
  }

  boolean isDirty() {
    return size != forcedSize || !forcedSectors.isEmpty();
  }

  /** Returns how many bytes it read, or -1 at the end. */
  int read(long position, ByteBuffer into) {
    if (position >= size) {
      return -1;
    }
    int count = Math.min(into.remaining(), size - (int) position);
    into.put(data, (int) position, count);
    return count;
  }

  byte[] contents() {
    return Arrays.copyOf(data, size);
  }

  void write(int position, byte[] bytes) {
    int end = position + bytes.length;
    if (end > data.length) {
      int wanted = Math.min(Math.max(end, 2 * data.length), LARGEST);
      data = Arrays.copyOf(data, (wanted + SECTOR - 1) / SECTOR * SECTOR);
    }
    saveForcedSectors(position, end);
    System.arraycopy(bytes, 0, data, position, bytes.length);
    size = Math.max(size, end);
  }

  void truncate(int smaller) {
    saveForcedSectors(smaller, size);
    Arrays.fill(data, smaller, size, (byte) 0);
    size = smaller;
    smallestSinceForce = Math.min(smallestSinceForce, size);
  }

  private void saveForcedSectors(int from, int to) {
    for (int start = from - from % SECTOR; start < Math.min(to, forcedSize); start += SECTOR) {
      forcedSectors.computeIfAbsent(start, at -> Arrays.copyOfRange(data, at, at + SECTOR));
    }
  }

  void force() {
    forcedSectors.clear();
    forcedSize = size;
    smallestSinceForce = size;
  }

  /**
   * Puts each unforced sector back as it was forced, unless it is kept. All is durable afterwards.
   *
   * @param newSize no more than the larger of the size and the forced size
   * @return how many of the sectors that a reader saw went back or were cut off
   */
  int revert(int newSize, BooleanSupplier keepsSector) {
    int lost = 0;
    for (Map.Entry<Integer, byte[]> sector : forcedSectors.entrySet()) {
      int start = sector.getKey();
      boolean seen = start < size;
      boolean kept = seen && start < newSize && keepsSector.getAsBoolean();
      // What a truncation cut off comes back whole, if the size does.
      int keptBytes = kept ? Math.min(SECTOR, size - start) : 0;
      System.arraycopy(sector.getValue(), keptBytes, data, start + keptBytes, SECTOR - keptBytes);
      lost += seen && !kept ? 1 : 0;
    }
    for (int start = (forcedSize + SECTOR - 1) / SECTOR * SECTOR; start < size; start += SECTOR) {
      if (start >= newSize || !keepsSector.getAsBoolean()) {
        Arrays.fill(data, start, start + SECTOR, (byte) 0);
        lost++;
      }
    }
    Arrays.fill(data, newSize, Math.max(size, forcedSize), (byte) 0);
    size = newSize;
    force();
    return lost;
  }
}
