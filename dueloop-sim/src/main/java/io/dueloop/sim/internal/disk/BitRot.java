package io.dueloop.sim.internal.disk;

import io.dueloop.sim.internal.events.Draws;
import java.util.ArrayList;
import java.util.List;

/** Picks a forced byte of a disk, and flips up to three of its bits. */
final class BitRot {
  private BitRot() {}

  /** Returns what it has flipped, for the events. */
  static String strike(Directory root, Draws draws) {
    List<RegularFile> files = new ArrayList<>();
    collect(root, files);
    if (files.isEmpty()) {
      return "nothing, since its disk has no forced data";
    }
    RegularFile file = draws.oneIn(2) ? draws.pick(files) : pickBySize(files, draws);
    int position = pickPosition(file.leastSize(), draws);
    int bits = 0;
    for (long left = draws.between(1, 3); left > 0; left--) {
      bits |= 1 << draws.below(Byte.SIZE);
    }
    file.flip(position, (byte) bits);
    return "the bits 0x"
        + Integer.toHexString(bits)
        + " of byte "
        + position
        + " of "
        + file.path();
  }

  private static void collect(Directory directory, List<RegularFile> files) {
    for (Inode inode : directory.entries.values()) {
      if (inode instanceof Directory inner) {
        collect(inner, files);
      } else if (inode instanceof RegularFile file && file.leastSize() > 0) {
        files.add(file);
      }
    }
  }

  private static RegularFile pickBySize(List<RegularFile> files, Draws draws) {
    long left = draws.below(files.stream().mapToLong(RegularFile::leastSize).sum());
    int index = 0;
    while (left >= files.get(index).leastSize()) {
      left -= files.get(index++).leastSize();
    }
    return files.get(index);
  }

  /** Mostly anywhere. Headers and the latest records are few bytes, so the ends get extra turns. */
  private static int pickPosition(int size, Draws draws) {
    if (!draws.oneIn(3)) {
      return (int) draws.below(size);
    }
    int distance = (int) draws.spread(1, size);
    return draws.oneIn(3) ? distance - 1 : size - distance;
  }
}
