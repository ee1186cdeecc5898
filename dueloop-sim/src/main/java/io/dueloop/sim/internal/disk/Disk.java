package io.dueloop.sim.internal.disk;

import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.EventLog;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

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
  private long inodes;

  public Disk(Machine machine, long seed, EventLog eventLog) {
    this.machine = machine;
    this.seed = seed;
    this.eventLog = eventLog;
    root = newDirectory();
  }

  /** The root directory: for the owner, a path that dies with its boot. */
  public Path rootForCaller() {
    return (machine.caller() == Machine.Caller.OWNER ? ownersView : visitorsView).root();
  }

  /** Ends the owner's paths, channels and locks. What it wrote stays, forced or not. */
  public void endProcess() {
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
    return new RegularFile(++inodes, machine.wallMillis());
  }

  void write(RegularFile file, String path, long position, byte[] bytes) throws IOException {
    if (position > RegularFile.LARGEST - bytes.length) {
      throw new FileSystemException(
          path,
          null,
          "File too large: a simulated file holds at most 256 MiB. Use smaller files in a simulation");
    }
    boolean byOwner = beginChange();
    eventLog.addBytes(hostName(), "writes to", path, 0, bytes);
    file.write((int) position, bytes);
    endChange(file, byOwner);
  }

  void truncate(RegularFile file, String path, long size) {
    if (size < file.size()) {
      boolean byOwner = beginChange();
      eventLog.add(hostName(), "truncates", path + " to " + size + " bytes");
      file.truncate((int) size);
      endChange(file, byOwner);
    }
  }

  void force(Inode inode, String path) {
    beginChange();
    eventLog.add(hostName(), "forces", path);
    makeDurable(inode);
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
    inode.modifiedMillis = machine.wallMillis();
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
