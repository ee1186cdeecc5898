package io.dueloop.examples.raft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * A node's entries, numbered from 1, in memory and in one file. Each change is on disk when its
 * method returns. A record is a checksum of the rest, a term, a length and a command.
 *
 * <p>A bad last record may be one that a crash has torn, or one that was acknowledged and has
 * rotted since. To tell them apart, a second file says how far the first has been forced.
 */
final class Log implements AutoCloseable {
  private static final String FILE = "log";
  private static final String END_FILE = "log.end";
  private static final int HEADER = 12;

  /** An entry, and where its record ends in the file. */
  private record Stored(Entry entry, long end) {}

  /** Index 0 holds an entry of term 0, which all logs share. */
  private final List<Stored> entries = new ArrayList<>(List.of(new Stored(new Entry(0, ""), 0)));

  private final FileChannel file;
  private final FileChannel endFile;

  Log(Path folder, Consumer<String> notes) throws IOException {
    Path path = folder.resolve(FILE);
    ByteBuffer bytes = Checksums.readAll(path);
    long promised = Checksums.read(folder.resolve(END_FILE)).getLong();
    recover(bytes);
    if (end() < promised) {
      throw new DataLostException(path, "is damaged after entry " + lastIndex());
    }
    file = FileChannel.open(path, WRITE);
    endFile = FileChannel.open(folder.resolve(END_FILE), WRITE, DSYNC);
    if (file.size() > end()) {
      file.truncate(end());
      notes.accept("drops a torn record");
    }
    // A process that was killed may have left bytes and names that it had not yet forced. If a
    // force has failed, such bytes may be readable and yet never reach the disk, so write them
    // anew.
    write(file, bytes.limit((int) end()).position((int) promised), promised);
    forceUpTo(end());
    Ballot.forceNames(folder);
  }

  /** Makes the files of a log of which nothing is known to be forced. It keeps any records. */
  static void create(Path folder) throws IOException {
    Files.write(folder.resolve(FILE), new byte[0], CREATE, WRITE, SYNC);
    Files.write(folder.resolve(END_FILE), endRecord(0), CREATE, WRITE, SYNC);
    Ballot.forceNames(folder);
  }

  static boolean hasRecordsIn(Path folder) throws IOException {
    return !Files.notExists(folder.resolve(FILE)) && Files.size(folder.resolve(FILE)) > 0;
  }

  /** Reads up to the first record that is not whole. */
  private void recover(ByteBuffer bytes) {
    while (bytes.remaining() >= HEADER) {
      int start = bytes.position();
      int sum = bytes.getInt();
      int term = bytes.getInt();
      int length = bytes.getInt();
      if (length < 0 || length > bytes.remaining() || sum != checksum(bytes, start, length)) {
        return;
      }
      byte[] command = new byte[length];
      bytes.get(command);
      entries.add(new Stored(new Entry(term, new String(command, UTF_8)), bytes.position()));
    }
  }

  int lastIndex() {
    return entries.size() - 1;
  }

  Entry get(int index) {
    return entries.get(index).entry();
  }

  int lastTerm() {
    return get(lastIndex()).term();
  }

  boolean has(int index, int term) {
    return index <= lastIndex() && get(index).term() == term;
  }

  void append(Entry entry) throws IOException {
    byte[] command = entry.command().getBytes(UTF_8);
    ByteBuffer record = ByteBuffer.allocate(HEADER + command.length);
    record.putInt(0).putInt(entry.term()).putInt(command.length).put(command).flip();
    record.putInt(0, checksum(record, 0, command.length));
    long position = file.size();
    write(file, record, position);
    Stored stored = new Stored(entry, position + record.limit());
    forceUpTo(stored.end());
    entries.add(stored);
  }

  void truncateAfter(int index) throws IOException {
    long newEnd = entries.get(index).end();
    saveEnd(newEnd);
    file.truncate(newEnd);
    file.force(true);
    entries.subList(index + 1, entries.size()).clear();
  }

  /** Never try it again: a force that fails may drop the bytes, and the next one succeeds. */
  private void forceUpTo(long end) throws IOException {
    file.force(true);
    saveEnd(end);
  }

  /** It lies within one sector, so a crash leaves either the old end or the new. */
  private void saveEnd(long end) throws IOException {
    write(endFile, ByteBuffer.wrap(endRecord(end)), 0);
  }

  private static byte[] endRecord(long end) {
    return Checksums.prefixed(ByteBuffer.allocate(Long.BYTES).putLong(end));
  }

  private static void write(FileChannel to, ByteBuffer bytes, long start) throws IOException {
    for (long at = start; bytes.hasRemaining(); ) {
      at += to.write(bytes, at);
    }
  }

  @Override
  public void close() throws IOException {
    try (endFile) {
      file.close();
    }
  }

  private long end() {
    return entries.get(lastIndex()).end();
  }

  private static int checksum(ByteBuffer bytes, int start, int commandLength) {
    return Checksums.of(bytes.slice(start + Integer.BYTES, HEADER - Integer.BYTES + commandLength));
  }
}
