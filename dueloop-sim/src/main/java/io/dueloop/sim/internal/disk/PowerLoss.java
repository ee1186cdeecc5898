package io.dueloop.sim.internal.disk;

import static io.dueloop.sim.internal.disk.RegularFile.SECTOR;

import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.EventLog;
import java.util.function.IntPredicate;

/**
 * Decides what one loss of power leaves of all that was not forced. Independent draws would hardly
 * ever keep nothing or everything, so those two are drawn first: for the disk, then for each file.
 */
final class PowerLoss {
  private enum Kept {
    NOTHING,
    EVERYTHING,
    SOME;

    static Kept draw(Draws draws) {
      return draws.oneIn(2) ? SOME : draws.oneIn(2) ? NOTHING : EVERYTHING;
    }
  }

  private final long seed;
  private final String host;
  private final EventLog eventLog;

  /** The seed is that of this one loss. */
  PowerLoss(long seed, String host, EventLog eventLog) {
    this.seed = seed;
    this.host = host;
    this.eventLog = eventLog;
  }

  void strike(NameJournal names, Directory root) {
    Draws draws = new Draws(seed, "names");
    Kept kept = Kept.draw(draws);
    names
        .keepOnly(survivingNames(kept, names.size(), draws))
        .forEach(change -> eventLog.add(host, "loses", change));
    strikeFiles(root, kept);
  }

  /** The oldest few, as in the journal of ext4 or xfs, or any of them, as in the log of btrfs. */
  private static IntPredicate survivingNames(Kept kept, int count, Draws draws) {
    if (kept != Kept.SOME || draws.oneIn(4)) {
      return index -> kept != Kept.NOTHING;
    }
    if (draws.oneIn(3)) {
      long oldest = draws.between(0, count);
      return index -> index < oldest;
    }
    int oneLostIn = draws.oneIn(2) ? 2 : Math.max(2, count);
    return index -> !draws.oneIn(oneLostIn);
  }

  private void strikeFiles(Directory directory, Kept kept) {
    directory.entries.forEach(
        (name, inode) -> {
          new Entry(directory, name, inode).notePlace();
          if (inode instanceof Directory inner) {
            strikeFiles(inner, kept);
          } else if (inode instanceof RegularFile file && file.changes() > 0) {
            strikeFile(file, file.path(), kept);
          }
        });
  }

  private void strikeFile(RegularFile file, String path, Kept ofDisk) {
    Draws draws = new Draws(seed, "file", path);
    int size = file.size();
    int lost =
        switch (ofDisk == Kept.SOME ? Kept.draw(draws) : ofDisk) {
          case NOTHING -> file.revert(file.forcedSize(), (history, present) -> history.durable());
          case EVERYTHING -> file.revert(size, (history, present) -> present);
          case SOME ->
              file.changes() > 1 && draws.oneIn(3) ? writeBack(file, draws) : tear(file, draws);
        };
    if (lost > 0 || file.size() != size) {
      eventLog.add(
          host,
          "loses",
          "unforced changes to "
              + path
              + " (sectors lost: "
              + lost
              + "; bytes: "
              + size
              + " before, "
              + file.size()
              + " now)");
    }
  }

  /** Leaves the file as it was between two of its changes. */
  private static int writeBack(RegularFile file, Draws draws) {
    long changes = draws.between(1, file.changes() - 1);
    return file.revert(
        file.sizeAfter(changes), (history, present) -> history.after(changes, present));
  }

  /** Picks the size, and the version of each sector, with no regard to the others. */
  private static int tear(RegularFile file, Draws draws) {
    int oneLostIn = draws.oneIn(2) ? 2 : 8;
    return file.revert(
        tornSize(file, draws),
        (history, present) -> draws.oneIn(oneLostIn) ? history.any(draws) : present);
  }

  /** A size that the file has had since its last force, or the end of a sector on the way. */
  private static int tornSize(RegularFile file, Draws draws) {
    if (draws.oneIn(2)) {
      return draws.oneIn(3) ? file.sizeAfter(draws.below(file.changes())) : file.size();
    }
    int somewhere = (int) draws.between(file.leastSize(), file.size());
    return Math.max(file.leastSize(), somewhere - somewhere % SECTOR);
  }
}
