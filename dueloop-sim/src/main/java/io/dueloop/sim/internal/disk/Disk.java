package io.dueloop.sim.internal.disk;

import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.EventLog;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One host's disk, which outlives its boots. Every change and force goes through here, which gives
 * a crash its chance first, and then writes the event log. Reads leave no trace.
 *
 * <p>A visitor's changes never crash the host, and are durable at once.
 */
public final class Disk {
  /** Ends the code of a process that is no more. No handler of IOException may act on it. */
  private static final class DeadProcessError extends Error {
    private static final long serialVersionUID = 1;

    DeadProcessError() {
      super("This process has ended, so it can no longer reach a disk.");
    }
  }

  /** The kernel looks for a fatal signal before it copies each page of a write. */
  private static final int PAGE = 4096;

  private static final int MOST_CUTS = 8;

  final Directory root;
  final SimFileSystemProvider provider = new SimFileSystemProvider();
  final TempNames tempNames = new TempNames();
  private final Machine machine;
  private final EventLog eventLog;
  private final long seed;
  private final NameJournal names = new NameJournal();
  private final SimFileSystem visitorsView = new SimFileSystem(this);
  private final Set<SimFileChannel> ownersChannels = new LinkedHashSet<>();
  private SimFileSystem ownersView = new SimFileSystem(this);
  private final Draws cuts;
  private final long versionsSeed;
  private final long listingSeed;
  private long inodes;

  /** The file of a write that a crash at this moment would cut short. */
  private @Nullable RegularFile unfinishedWrite;

  private int unwrittenBytes;

  public Disk(Machine machine, long seed, EventLog eventLog) {
    this.machine = machine;
    this.seed = seed;
    this.eventLog = eventLog;
    cuts = new Draws(seed, "cuts", hostName());
    versionsSeed = new Draws(seed, "versions", hostName()).next();
    listingSeed = new Draws(seed, "listing", hostName()).next();
    root = newDirectory();
  }

  /** The root directory: for the owner, a path that dies with its boot. */
  public Path rootForCaller() {
    return (machine.caller() == Machine.Caller.OWNER ? ownersView : visitorsView).root();
  }

  /** Ends the owner's paths, channels and locks. What it wrote stays, forced or not. */
  public void endProcess() {
    if (unfinishedWrite != null) {
      eventLog.add(
          hostName(),
          "loses",
          "the last " + unwrittenBytes + " bytes of its write to " + unfinishedWrite.path());
      unfinishedWrite = null;
    }
    ownersView.end();
    ownersView = new SimFileSystem(this);
    List.copyOf(ownersChannels).forEach(SimFileChannel::abandon);
  }

  /**
   * Loses some of what was not forced. The draws are keyed by the second of the run, not by a
   * count, so that they stay the same when the shrinker drops an earlier loss.
   */
  public void losePower(long second) {
    long key = Draws.mix(new Draws(seed, "disk", hostName()).next(), second);
    new PowerLoss(key, hostName(), eventLog).strike(names, root);
  }

  String hostName() {
    return machine.name();
  }

  /** Every call that looks at the disk or changes it begins with this. */
  void checkCaller() {
    if (machine.caller() == Machine.Caller.DEAD) {
      throw new DeadProcessError();
    }
  }

  void beforeChannelCall() {
    machine.beforeChannelCall();
  }

  /** In the order of a hash, as on ext4, or for one disk in four of creation, as on btrfs. */
  List<String> list(Directory directory) {
    List<String> listed = new ArrayList<>(directory.entries.keySet());
    if (!listsAsCreated()) {
      listed.sort(Comparator.comparingLong(name -> Draws.mix(listingSeed, name.hashCode())));
    }
    return listed;
  }

  boolean listsAsCreated() {
    return listingSeed % 4 == 0;
  }

  void opened(SimFileChannel channel) {
    if (machine.caller() == Machine.Caller.OWNER) {
      ownersChannels.add(channel);
    }
  }

  void closed(SimFileChannel channel) {
    ownersChannels.remove(channel);
  }

  Directory newDirectory() {
    return new Directory(++inodes, machine.wallMillis());
  }

  RegularFile newFile() {
    return new RegularFile(++inodes, machine.wallMillis(), Draws.mix(versionsSeed, inodes));
  }

  /** A crash may come before it, or at one of a few of the ends of pages within it. */
  void write(RegularFile file, long position, byte[] bytes) throws IOException {
    if (position > RegularFile.LARGEST - bytes.length) {
      throw new IOException(
          "File too large: a simulated file holds at most 256 MiB. Use smaller files in a simulation");
    }
    boolean byOwner = beginChange();
    eventLog.addBytes(hostName(), "writes to", file.path(), 0, bytes);
    int start = (int) position;
    int end = start + bytes.length;
    int at = start;
    for (int cutsLeft = byOwner ? MOST_CUTS : 0; at < end; cutsLeft--) {
      int endsOfPages = (end - 1) / PAGE - at / PAGE;
      int next = end;
      if (cutsLeft > 0 && endsOfPages > 0) {
        long pages = cuts.between(1, Math.min(endsOfPages, 1 + 2 * endsOfPages / cutsLeft));
        next = (at / PAGE + (int) pages) * PAGE;
      }
      file.write(at, bytes, at - start, next - at);
      endChange(file, byOwner);
      at = next;
      if (at < end) {
        unfinishedWrite = file;
        unwrittenBytes = end - at;
        machine.beforeDiskCall();
        unfinishedWrite = null;
      }
    }
  }

  void truncate(RegularFile file, long size) {
    if (size < file.size()) {
      boolean byOwner = beginChange();
      eventLog.add(hostName(), "truncates", file.path() + " to " + size + " bytes");
      file.truncate((int) size);
      endChange(file, byOwner);
    }
  }

  void force(Inode inode) {
    beginChange();
    eventLog.add(hostName(), "forces", inode.path());
    makeDurable(inode);
  }

  /** Ends a write with SYNC or DSYNC, which does nothing for the rest of the file. */
  void forceWrite(RegularFile file, long position, int length) {
    beginChange();
    eventLog.add(hostName(), "forces", "that write to " + file.path());
    file.force((int) position, (int) position + length);
  }

  void create(Entry entry, String path) {
    changeNames("creates", "the creation of ", path, List.of(entry));
  }

  void delete(Entry entry, String path) {
    changeNames("deletes", "the deletion of ", path, List.of(entry.with(null)));
  }

  void rename(Entry from, Entry to, String paths) {
    changeNames(
        "renames", "the renaming of ", paths, List.of(from.with(null), to.with(from.inode())));
  }

  private void changeNames(String verb, String noun, String paths, List<Entry> entries) {
    boolean byOwner = beginChange();
    eventLog.add(hostName(), verb, paths);
    names.apply(noun + paths, entries);
    entries.forEach(entry -> endChange(entry.parent(), byOwner));
  }

  /** Returns whether the owner makes it. */
  private boolean beginChange() {
    boolean byOwner = machine.caller() == Machine.Caller.OWNER;
    if (byOwner) {
      machine.beforeDiskCall();
    }
    return byOwner;
  }

  private void endChange(Inode inode, boolean byOwner) {
    inode.modified = FileTime.fromMillis(machine.wallMillis());
    if (!byOwner) {
      makeDurable(inode);
    }
  }

  private void makeDurable(Inode inode) {
    if (inode instanceof RegularFile file) {
      file.force();
    } else {
      names.force((Directory) inode);
    }
  }

  static UnsupportedOperationException refuse(String what, String cure) {
    return new UnsupportedOperationException(what + " is not simulated on a host's disk. " + cure);
  }
}
