package io.dueloop.sim.internal.disk;

import io.dueloop.sim.internal.disk.Defect.Call;
import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.EventLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One host's disk, which outlives its boots. Every change and force goes through here, which gives
 * a crash its chance first, then the {@link Defects}, and then writes the event log. Reads leave no
 * trace, unless they fail.
 *
 * <p>With the agent, other threads run while a call waits for the device. So a call does all its
 * work at once, and waits afterwards, in {@link #atomically}. Only a force waits first, since a
 * crash meanwhile must find it undone.
 *
 * <p>A visitor's changes never crash the host, never fail, and are durable at once.
 */
public final class Disk {
  /** Ends the code of a process that is no more. No handler of IOException may act on it. */
  private static final class DeadProcessError extends Error {
    private static final long serialVersionUID = 1;

    DeadProcessError() {
      super("This process has ended, so it can no longer reach a disk.");
    }
  }

  interface Operation<T> {
    T run() throws IOException;
  }

  /** The kernel looks for a fatal signal before it copies each page of a write. */
  private static final int PAGE = 4096;

  private static final int MOST_CUTS = 8;

  public final Defects defects;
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
  private boolean dirsync;

  /** The file of a write that a crash at this moment would cut short. */
  private @Nullable RegularFile unfinishedWrite;

  private int unwrittenBytes;
  private @Nullable RegularFile lastWritten;

  /** The calls for which the running operation has yet to wait; null outside one. */
  private @Nullable List<Supplier<String>> owed;

  public Disk(Machine machine, long seed, EventLog eventLog) {
    this.machine = machine;
    this.seed = seed;
    this.eventLog = eventLog;
    defects = new Defects(machine, eventLog);
    cuts = new Draws(seed, "cuts", hostName());
    versionsSeed = new Draws(seed, "versions", hostName()).next();
    listingSeed = new Draws(seed, "listing", hostName()).next();
    root = newDirectory();
  }

  /** The root directory: for the owner, a path that dies with its boot. */
  public Path rootForCaller() {
    return (machine.caller() == Machine.Caller.OWNER ? ownersView : visitorsView).root();
  }

  /** From now on, each change of a name forces its directories. */
  public void mountDirsync() {
    dirsync = true;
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
    owed = null; // A call that the crash has cut never returns.
    defects.endProcess();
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

  /** Empties it, after a loss of power has left no change of a name unforced. */
  public void wipe() {
    eventLog.add(hostName(), "loses", "all that was on its disk");
    root.entries.clear();
    root.durable.clear();
  }

  public void corrupt(Draws draws) {
    eventLog.add(hostName(), "flips", BitRot.strike(root, draws));
  }

  /** Whether a loss of power now could keep only a part of the file that was last written. */
  public boolean mayTear() {
    return lastWritten != null && lastWritten.hasSeveralUnforcedSectors();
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

  /** Whether {@code java.io.File} and {@code Path.of} lead the caller to this disk. */
  boolean isCallersDefault() {
    return machine.hasThreads() && machine.caller() == Machine.Caller.OWNER;
  }

  /** No other thread runs between an operation's first look at the disk and its last change. */
  <T> T atomically(Operation<T> operation) throws IOException {
    if (!isCallersDefault() || owed != null) {
      return operation.run();
    }
    List<Supplier<String>> calls = new ArrayList<>();
    owed = calls;
    T result;
    try {
      result = operation.run();
    } finally {
      owed = null;
    }
    calls.forEach(machine::awaitDevice);
    return result;
  }

  /** Returns whether the call has waited, or will. */
  private boolean awaitDevice(Supplier<String> call) {
    return owed != null ? owed.add(call) : machine.awaitDevice(call);
  }

  /** Puts a folder into the root, as if it had always been there. It shifts no inode's number. */
  void provideFolder(String name) {
    if (!root.entries.containsKey(name)) {
      provide(new Entry(root, name, new Directory(0, root.created.toMillis())));
    }
  }

  /** Likewise for {@code /dev/null}. */
  void provideNullDevice() {
    provideFolder("dev");
    if (root.entries.get("dev") instanceof Directory dev && !dev.entries.containsKey("null")) {
      RegularFile device = new RegularFile(0, root.created.toMillis(), 0);
      device.discards = true;
      provide(new Entry(dev, "null", device));
    }
  }

  private static void provide(Entry entry) {
    entry.putIn(entry.parent().entries);
    entry.putIn(entry.parent().durable);
    entry.notePlace();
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

  void beforeOpen(String path) throws IOException {
    defects.check(Call.READ, "open", root, path);
  }

  /** Returns how many bytes it read, or -1 at the end. */
  int read(RegularFile file, long position, ByteBuffer into) throws IOException {
    if (position < file.size()) {
      long end = Math.min(position + into.remaining(), file.size());
      if (machine.caller() == Machine.Caller.OWNER) {
        awaitDevice(() -> "read " + file.path());
      }
      defects.check(Call.READ, "read", file, position, end);
    }
    return file.read(position, into);
  }

  /**
   * A fault may begin before it, or at one of a few of the ends of pages within it. Returns how
   * many bytes it wrote, which is at least one if there are any.
   */
  int write(RegularFile file, long position, byte[] bytes) throws IOException {
    if (file.discards) {
      return bytes.length;
    }
    if (position > RegularFile.LARGEST - bytes.length) {
      throw new IOException(
          "File too large: a simulated file holds at most 256 MiB. Use smaller files in a simulation");
    }
    Supplier<String> call = () -> "write to " + file.path();
    boolean byOwner = beginCall();
    boolean waited = byOwner && awaitDevice(call);
    int start = (int) position;
    int wantedEnd = start + bytes.length;
    int end = bytes.length == 0 ? start : defects.endOfWrite(file, start, start, wantedEnd);
    byte[] accepted = end == wantedEnd ? bytes : Arrays.copyOf(bytes, end - start);
    eventLog.addBytes(hostName(), "writes to", file.path(), 0, accepted);
    int at = start;
    for (int cutsLeft = byOwner ? MOST_CUTS : 0; at < end; cutsLeft--) {
      int endsOfPages = (end - 1) / PAGE - at / PAGE;
      int next = end;
      if (cutsLeft > 0 && endsOfPages > 0) {
        long pages = cuts.between(1, Math.min(endsOfPages, 1 + 2 * endsOfPages / cutsLeft));
        next = (at / PAGE + (int) pages) * PAGE;
      }
      file.write(at, bytes, at - start, next - at);
      lastWritten = file;
      endChange(file, byOwner);
      at = next;
      if (at < end) {
        unfinishedWrite = file;
        unwrittenBytes = end - at;
        machine.beforeDiskCall();
        waited = waited || awaitDevice(call);
        unfinishedWrite = null;
        end = end < wantedEnd ? end : defects.endOfWrite(file, start, at, end);
      }
    }
    return end - start;
  }

  void truncate(RegularFile file, long size) throws IOException {
    if (size < file.size()) {
      boolean byOwner = beginChange(() -> "truncate " + file.path());
      defects.check(Call.CHANGE, "cut off", file, size, file.size());
      eventLog.add(hostName(), "truncates", file.path() + " to " + size + " bytes");
      file.truncate((int) size);
      endChange(file, byOwner);
    }
  }

  void force(Inode inode) throws IOException {
    beginForce(() -> "force " + inode.path());
    defects.checkForce(inode);
    eventLog.add(hostName(), "forces", inode.path());
    makeDurable(inode);
  }

  /** Ends a write with SYNC or DSYNC, which does nothing for the rest of the file. */
  void forceWrite(RegularFile file, long position, int length) throws IOException {
    beginForce(() -> "force that write to " + file.path());
    defects.checkForce(file);
    eventLog.add(hostName(), "forces", "that write to " + file.path());
    int end = Math.min((int) position + length, file.size()); // Another thread may have cut it.
    if (position < end) {
      file.force((int) position, end);
    }
  }

  void create(Entry entry, String path) throws IOException {
    changeNames(Call.CREATE, "create", "the creation of ", path, List.of(entry));
  }

  void delete(Entry entry, String path) throws IOException {
    changeNames(Call.CHANGE, "delete", "the deletion of ", path, List.of(entry.with(null)));
  }

  void rename(Entry from, Entry to, String paths) throws IOException {
    changeNames(
        Call.CHANGE,
        "rename",
        "the renaming of ",
        paths,
        List.of(from.with(null), to.with(from.inode())));
  }

  private void changeNames(Call call, String verb, String noun, String paths, List<Entry> entries)
      throws IOException {
    boolean byOwner = beginChange(() -> verb + " " + paths);
    defects.check(call, verb, entries.get(0).parent(), paths);
    eventLog.add(hostName(), verb + "s", paths);
    names.apply(noun + paths, entries);
    entries.forEach(entry -> endChange(entry.parent(), byOwner && !dirsync));
  }

  /** Returns whether the owner makes it. */
  private boolean beginChange(Supplier<String> call) {
    boolean byOwner = beginCall();
    if (byOwner) {
      awaitDevice(call);
    }
    return byOwner;
  }

  private void beginForce(Supplier<String> call) {
    if (beginChange(call)) {
      machine.awaitForce();
    }
  }

  /** Lets the faults begin that are aimed at this call. Returns whether the owner makes it. */
  private boolean beginCall() {
    boolean byOwner = machine.caller() == Machine.Caller.OWNER;
    if (byOwner) {
      machine.beforeDiskCall();
    }
    return byOwner;
  }

  private void endChange(Inode inode, boolean awaitsForce) {
    inode.modified = FileTime.fromMillis(machine.wallMillis());
    if (!awaitsForce) {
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
