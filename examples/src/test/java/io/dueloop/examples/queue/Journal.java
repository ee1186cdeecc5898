package io.dueloop.examples.queue;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32;

/**
 * Records in a file, each on a line after its checksum. A second file, the tally, grows by a byte
 * once a record is forced. So a torn append lies beyond the tally, and a bad line within it is
 * damage. After an {@link IOException}, nothing is known of the files until they are read again.
 */
final class Journal {
  /** What was once forced is gone, and there is no other copy. */
  static final class DamagedException extends Exception {
    private static final long serialVersionUID = 1;
  }

  private static final String RECORDS = "records";
  private static final String TALLY = "tally";
  private static final int CHECKSUM_DIGITS = 8;

  final List<String> records = new ArrayList<>();
  private final FileChannel file;
  private final FileChannel tally;
  private long end;

  Journal(Path folder) throws IOException, DamagedException {
    try {
      file = FileChannel.open(folder.resolve(RECORDS), WRITE);
      tally = FileChannel.open(folder.resolve(TALLY), WRITE);
    } catch (NoSuchFileException wiped) {
      throw new DamagedException();
    }
    String[] lines = new String(Files.readAllBytes(folder.resolve(RECORDS)), UTF_8).split("\n", -1);
    long count = tally.size();
    for (int i = 0; i < count; i++) {
      if (i == lines.length - 1 || !isWhole(lines[i])) {
        throw new DamagedException();
      }
      remember(lines[i].substring(CHECKSUM_DIGITS));
    }
  }

  /** A step of the installation, so that a wiped disk is never taken for an empty queue. */
  static void format(Path folder) throws IOException {
    Files.createFile(folder.resolve(RECORDS));
    Files.createFile(folder.resolve(TALLY));
  }

  void append(String record) throws IOException {
    store(file, ByteBuffer.wrap(line(record)), end);
    store(tally, ByteBuffer.allocate(1), records.size());
    remember(record);
  }

  private static void store(FileChannel into, ByteBuffer bytes, long position) throws IOException {
    while (bytes.hasRemaining()) {
      into.write(bytes, position + bytes.position());
    }
    into.force(true);
  }

  private void remember(String record) {
    records.add(record);
    end += line(record).length;
  }

  private static boolean isWhole(String line) {
    return line.length() > CHECKSUM_DIGITS
        && line.startsWith(checksum(line.substring(CHECKSUM_DIGITS)));
  }

  private static byte[] line(String text) {
    return (checksum(text) + text + "\n").getBytes(UTF_8);
  }

  private static String checksum(String text) {
    CRC32 crc = new CRC32();
    crc.update(text.getBytes(UTF_8));
    return HexFormat.of().toHexDigits((int) crc.getValue());
  }
}
