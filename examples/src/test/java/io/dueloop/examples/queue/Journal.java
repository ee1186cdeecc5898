package io.dueloop.examples.queue;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * Records in a file, each on a line after its checksum. The file's name is the number of records,
 * and rises once a new one is forced. So a torn append lies beyond that number, and a bad line
 * within it is damage. After an {@link IOException}, nothing is known until the file is read again.
 */
final class Journal {
  /** What was once forced is gone, and there is no other copy. */
  static final class DamagedException extends Exception {
    private static final long serialVersionUID = 1;
  }

  private static final int CHECKSUM_DIGITS = 8;

  final List<String> records = new ArrayList<>();
  private final FileChannel names;
  private final FileChannel file;
  private Path path;
  private long end;

  /** The folder holds nothing else. */
  Journal(Path folder) throws IOException, DamagedException {
    try (Stream<Path> files = Files.list(folder)) {
      path = files.findAny().orElseThrow(DamagedException::new);
    }
    String[] lines = new String(Files.readAllBytes(path), UTF_8).split("\n", -1);
    int count = Integer.parseInt(path.getFileName().toString());
    for (int i = 0; i < count; i++) {
      if (i == lines.length - 1 || !isWhole(lines[i])) {
        throw new DamagedException();
      }
      remember(lines[i].substring(CHECKSUM_DIGITS));
    }
    names = FileChannel.open(folder);
    file = FileChannel.open(path, WRITE);
  }

  /** A step of the installation, so that a wiped disk is never taken for an empty queue. */
  static void format(Path folder) throws IOException {
    Files.createFile(folder.resolve("0"));
  }

  void append(String record) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(line(record));
    while (bytes.hasRemaining()) {
      file.write(bytes, end + bytes.position());
    }
    file.force(true);
    path = Files.move(path, path.resolveSibling(Integer.toString(records.size() + 1)), ATOMIC_MOVE);
    names.force(true);
    remember(record);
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
