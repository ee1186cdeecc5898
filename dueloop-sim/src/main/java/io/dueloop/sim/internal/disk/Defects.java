package io.dueloop.sim.internal.disk;

import io.dueloop.sim.internal.disk.Defect.Call;
import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.EventLog;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The present defects of one disk, and what they do to its owner's calls.
 *
 * <p>A failed force mostly drops sectors: they count as clean, and the device never gets them.
 * Reads show them until they are evicted, which is at once or when the process ends. So a process
 * that gives up at the failure finds the truth at its next boot, and one that goes on does not.
 */
public final class Defects {
  private final Machine machine;
  private final EventLog eventLog;
  private final List<Defect> present = new ArrayList<>(0);
  private final Set<RegularFile> withDroppedSectors = new LinkedHashSet<>();

  Defects(Machine machine, EventLog eventLog) {
    this.machine = machine;
    this.eventLog = eventLog;
  }

  /** Returns what ends it. */
  public Runnable add(Defect defect) {
    present.add(defect);
    return () -> present.remove(defect);
  }

  private boolean spareTheCaller() {
    return present.isEmpty() || machine.caller() != Machine.Caller.OWNER;
  }

  private @Nullable Defect failing(Call call, Inode inode) {
    if (!spareTheCaller()) {
      for (Defect defect : present) {
        if (defect.fails(call, inode)) {
          return defect;
        }
      }
    }
    return null;
  }

  /** For a call on a channel, whose exception names no file. */
  void check(Call call, String verb, RegularFile file, long from, long to) throws IOException {
    Defect defect = failing(call, file);
    if (defect != null) {
      throw failure(verb + " " + bytes(from, to, file), defect.reason());
    }
  }

  /** For a call that takes a path. */
  void check(Call call, String verb, Inode inode, String path) throws IOException {
    Defect defect = failing(call, inode);
    if (defect != null) {
      logFailure(verb + " " + path, defect.reason());
      throw new FileSystemException(path, null, defect.reason());
    }
  }

  void checkForce(Inode inode) throws IOException {
    Defect defect = failing(Call.FORCE, inode);
    inode.lastForceFailed = defect != null;
    if (defect != null) {
      IOException failure = failure("force " + inode.path(), defect.reason());
      if (inode instanceof RegularFile file && !defect.draws.oneIn(8)) {
        drop(file, defect.draws);
      }
      throw failure;
    }
  }

  /**
   * Returns where a write ends, which is early on a full disk.
   *
   * @param at how far it has got since {@code start}
   */
  int endOfWrite(RegularFile file, int start, int at, int end) throws IOException {
    if (spareTheCaller()) {
      return end;
    }
    check(Call.CHANGE, "write", file, at, end);
    int grownFrom = Math.max(at, file.size());
    for (Defect defect : present) {
      int reached = end > grownFrom ? grownFrom + defect.room(end - grownFrom) : end;
      if (reached == start) {
        throw failure("write " + bytes(start, end, file), Defect.NO_SPACE);
      }
      if (reached < end) {
        logFailure("write " + bytes(reached, end, file), "the disk is full, so the write is short");
        return reached;
      }
    }
    return end;
  }

  private void drop(RegularFile file, Draws draws) {
    boolean all = !draws.oneIn(4);
    BitSet dropped = file.drop(sector -> all || draws.oneIn(2));
    if (dropped.isEmpty()) {
      return;
    }
    log("drops", "the unforced changes to " + sectors(dropped, file));
    if (draws.oneIn(4)) {
      evict(file);
    } else {
      withDroppedSectors.add(file);
    }
  }

  void endProcess() {
    withDroppedSectors.forEach(this::evict);
    withDroppedSectors.clear();
  }

  private void evict(RegularFile file) {
    BitSet evicted = file.evict();
    if (!evicted.isEmpty()) {
      log("loses", "what a failed force dropped: " + sectors(evicted, file));
    }
  }

  private static String sectors(BitSet sectors, RegularFile file) {
    long from = (long) sectors.nextSetBit(0) * RegularFile.SECTOR;
    long to = Math.min((long) sectors.length() * RegularFile.SECTOR, file.size());
    return bytes(from, to, file) + " (sectors: " + sectors.cardinality() + ")";
  }

  private static String bytes(long from, long to, RegularFile file) {
    return "bytes " + from + " to " + (to - 1) + " of " + file.path();
  }

  private IOException failure(String call, String reason) {
    logFailure(call, reason);
    return new IOException(reason);
  }

  private void logFailure(String call, String reason) {
    log("fails to", call + ": " + reason);
  }

  private void log(String verb, String object) {
    eventLog.add(machine.name(), verb, object);
  }
}
