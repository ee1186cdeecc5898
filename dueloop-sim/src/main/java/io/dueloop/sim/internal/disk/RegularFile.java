package io.dueloop.sim.internal.disk;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A file's bytes as a reader sees them, and the {@link History} of its size and of each sector that
 * has changed since the last force. So a force only forgets those.
 *
 * <p>Every byte of the array past the size is zero. A version of a sector ends where the file did.
 */
final class RegularFile extends Inode {
  static final int SECTOR = 512;
  static final int LARGEST = 256 << 20;
  private static final byte[] NOTHING = {};

  private final long seed;
  private final BitSet unforcedSectors = new BitSet();

  /** By number. A sector that held nothing and has been written once needs no entry. */
  private final Map<Integer, History<byte[]>> histories = new HashMap<>();

  /** What the device holds of each sector that a failed force has marked clean, by number. */
  private final Map<Integer, byte[]> dropped = new HashMap<>();

  private @Nullable History<Integer> sizes;
  private byte[] data = NOTHING;
  private int size;
  private int forcedSize;

  /** What a loss of power leaves at least. */
  private int leastSize;

  /** Whether it is {@code /dev/null}, which stays empty. */
  boolean discards;

  private boolean truncated;
  private long changes;

  RegularFile(long number, long nowMillis, long seed) {
    super(number, nowMillis);
    this.seed = seed;
  }

  int size() {
    return size;
  }

  int forcedSize() {
    return forcedSize;
  }

  int leastSize() {
    return leastSize;
  }

  /** How many writes and truncations it has had since the last force. */
  long changes() {
    return changes;
  }

  boolean hasSeveralUnforcedSectors() {
    return unforcedSectors.nextSetBit(0) < unforcedSectors.length() - 1;
  }

  int sizeAfter(long changeCount) {
    return sizes == null ? size : Math.max(leastSize, sizes.after(changeCount, size));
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

  void write(int position, byte[] bytes, int offset, int length) {
    int end = position + length;
    if (end > data.length) {
      int wanted = Math.min(Math.max(end, 2 * data.length), LARGEST);
      data = Arrays.copyOf(data, sectorsIn(wanted) * SECTOR);
    }
    beginChange(position, end, Math.max(size, end));
    System.arraycopy(bytes, offset, data, position, length);
  }

  void truncate(int smaller) {
    int before = size;
    beginChange(smaller, before, smaller);
    Arrays.fill(data, smaller, before, (byte) 0);
    leastSize = Math.min(leastSize, smaller);
    truncated = true;
  }

  /** Saves the versions that a change to these bytes replaces, and sets the size. */
  private void beginChange(int from, int to, int newSize) {
    changes++;
    for (int sector = from / SECTOR; sector < sectorsIn(to); sector++) {
      if (unforcedSectors.get(sector)) {
        histories.computeIfAbsent(sector, absent -> ofNewSector()).add(copyOf(sector), changes);
      } else if (sector * SECTOR < size) {
        byte[] onDevice = dropped.remove(sector);
        histories.put(
            sector, new History<>(seed, onDevice != null ? onDevice : copyOf(sector), changes));
      }
    }
    unforcedSectors.set(from / SECTOR, sectorsIn(to));
    if (newSize != size) {
      if (sizes == null) {
        sizes = new History<>(seed, size, changes);
      } else {
        sizes.add(size, changes);
      }
      size = newSize;
    }
  }

  private History<byte[]> ofNewSector() {
    return new History<>(seed, NOTHING, 1);
  }

  private byte[] copyOf(int sector) {
    int start = sector * SECTOR;
    return start < size ? Arrays.copyOfRange(data, start, Math.min(start + SECTOR, size)) : NOTHING;
  }

  private static int sectorsIn(int bytes) {
    return (bytes + SECTOR - 1) / SECTOR;
  }

  void force() {
    unforcedSectors.clear();
    histories.clear();
    sizes = null;
    forcedSize = size;
    leastSize = size;
    truncated = false;
    changes = 0;
  }

  /**
   * As {@link #force()}, but the chosen sectors never reach the device, unless they are written
   * again. Returns those.
   */
  BitSet drop(IntPredicate chosen) {
    BitSet sectors = new BitSet();
    unforcedSectors.get(0, sectorsIn(size)).stream().filter(chosen).forEach(sectors::set);
    History<byte[]> ofNewSector = ofNewSector();
    for (int sector : sectors.stream().toArray()) {
      byte[] durable = histories.getOrDefault(sector, ofNewSector).durable();
      dropped.put(sector, Arrays.copyOf(durable, Math.min(SECTOR, size - sector * SECTOR)));
    }
    force();
    return sectors;
  }

  /** Has readers see what the device holds of the dropped sectors. Returns those. */
  BitSet evict() {
    BitSet sectors = new BitSet();
    dropped.forEach(
        (sector, onDevice) -> {
          System.arraycopy(onDevice, 0, data, sector * SECTOR, onDevice.length);
          sectors.set(sector);
        });
    dropped.clear();
    return sectors;
  }

  /** Flips bits of a byte in every version of it, so that no crash mends it. */
  void flip(int position, byte bits) {
    data[position] ^= bits;
    int offset = position % SECTOR;
    Consumer<byte[]> flip =
        version -> {
          if (offset < version.length) {
            version[offset] ^= bits;
          }
        };
    flip.accept(dropped.getOrDefault(position / SECTOR, NOTHING));
    histories.getOrDefault(position / SECTOR, ofNewSector()).forEach(flip);
  }

  /** Makes these bytes durable, and as much of the size as it takes to read them. */
  void force(int from, int to) {
    for (int sector = from / SECTOR; sector < sectorsIn(to); sector++) {
      unforcedSectors.clear(sector);
      histories.remove(sector);
    }
    forcedSize = Math.max(forcedSize, to);
    leastSize = Math.max(leastSize, to);
    // A truncation has freed blocks, and the journal must have that before it has their new use.
    if (truncated || (unforcedSectors.isEmpty() && forcedSize == size)) {
      force();
    }
  }

  /**
   * Gives each unforced sector the version that survives. All is durable afterwards.
   *
   * @param newSize no more than it has had since the last force
   * @param survivor picks from a sector's history and its present version
   * @return how many of the sectors that a reader saw went back or were cut off
   */
  int revert(int newSize, BiFunction<History<byte[]>, byte[], byte[]> survivor) {
    int lost = 0;
    History<byte[]> ofNewSector = ofNewSector();
    for (int sector : unforcedSectors.stream().toArray()) {
      History<byte[]> history = histories.getOrDefault(sector, ofNewSector);
      byte[] present = copyOf(sector);
      byte[] kept = survivor.apply(history, present);
      int start = sector * SECTOR;
      // What a truncation cut off comes back whole, if the size does.
      System.arraycopy(Arrays.copyOf(history.durable(), SECTOR), 0, data, start, SECTOR);
      System.arraycopy(kept, 0, data, start, kept.length);
      lost += start < size && (start >= newSize || !Arrays.equals(kept, present)) ? 1 : 0;
    }
    Arrays.fill(data, newSize, data.length, (byte) 0);
    size = newSize;
    force();
    return lost;
  }
}
