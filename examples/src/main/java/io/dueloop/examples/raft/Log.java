package io.dueloop.examples.raft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32;

/**
 * A node's entries, numbered from 1, in memory and in one file. Each change is on disk when its
 * method returns. A record is a checksum of the rest, a term, a length and a command.
 */
final class Log implements AutoCloseable {
  private static final int HEADER = 12;

  /** An entry, and where its record ends in the file. */
  private record Stored(Entry entry, long end) {}

  /** Index 0 holds an entry of term 0, which all logs share. */
  private final List<Stored> entries = new ArrayList<>(List.of(new Stored(new Entry(0, ""), 0)));

  private final FileChannel file;

  Log(Path folder, Consumer<String> notes) throws IOException {
    Path path = folder.resolve("log");
    file = FileChannel.open(path, CREATE, WRITE);
    recover(ByteBuffer.wrap(Files.readAllBytes(path)));
    if (file.size() > end()) {
      file.truncate(end());
      notes.accept("drops a torn record");
    }
    // A process that was killed may have left bytes and names that it had not yet forced.
    file.force(true);
    Ballot.forceNames(folder);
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
    while (record.hasRemaining()) {
      position += file.write(record, position);
    }
    file.force(true);
    entries.add(new Stored(entry, position));
  }

  void truncateAfter(int index) throws IOException {
    file.truncate(entries.get(index).end());
    file.force(true);
    entries.subList(index + 1, entries.size()).clear();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private long end() {
    return entries.get(lastIndex()).end();
  }

  private static int checksum(ByteBuffer bytes, int start, int commandLength) {
    CRC32 crc = new CRC32();
    crc.update(bytes.slice(start + Integer.BYTES, HEADER - Integer.BYTES + commandLength));
    return (int) crc.getValue();
  }
}
