package io.dueloop.sim.internal.disk;

import static io.dueloop.sim.internal.disk.RegularFile.SECTOR;

import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.EventLog;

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
    int changesKept =
        switch (kept) {
          case NOTHING -> 0;
          case EVERYTHING -> names.size();
          case SOME -> draws.oneIn(3) ? names.size() : (int) draws.between(0, names.size());
        };
    names.keepOnly(changesKept).forEach(change -> eventLog.add(host, "loses", change));
    strikeFiles(root, "", kept);
  }

  private void strikeFiles(Directory directory, String path, Kept kept) {
    directory.entries.forEach(
        (name, inode) -> {
          if (inode instanceof Directory inner) {
            strikeFiles(inner, path + "/" + name, kept);
          } else if (inode instanceof RegularFile file && file.isDirty()) {
            strikeFile(file, path + "/" + name, kept);
          }
        });
  }

  private void strikeFile(RegularFile file, String path, Kept ofDisk) {
    Draws draws = new Draws(seed, "file", path);
    int size = file.size();
    int lost =
        switch (ofDisk == Kept.SOME ? Kept.draw(draws) : ofDisk) {
          case NOTHING -> file.revert(file.forcedSize(), () -> false);
          case EVERYTHING -> file.revert(size, () -> true);
          case SOME -> {
            int oneLostIn = draws.oneIn(2) ? 2 : 8;
            yield file.revert(tornSize(file, draws), () -> !draws.oneIn(oneLostIn));
          }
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

  /** A size that the file has had since its last force, or the end of a sector on the way. */
  private static int tornSize(RegularFile file, Draws draws) {
    if (draws.oneIn(2)) {
      return draws.oneIn(4) ? file.forcedSize() : file.size();
    }
    int somewhere = (int) draws.between(file.smallestSinceForce(), file.size());
    return Math.max(file.smallestSinceForce(), somewhere - somewhere % SECTOR);
  }
}
