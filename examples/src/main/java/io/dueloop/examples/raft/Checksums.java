package io.dueloop.examples.raft;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.zip.CRC32;

/** The checksum of all the store's files. A small file is a checksum and then its content. */
final class Checksums {
  private Checksums() {}

  static int of(ByteBuffer bytes) {
    CRC32 crc = new CRC32();
    crc.update(bytes);
    return (int) crc.getValue();
  }

  /** The bytes of a small file that holds the whole of this buffer. */
  static byte[] prefixed(ByteBuffer content) {
    return ByteBuffer.allocate(Integer.BYTES + content.capacity())
        .putInt(of(content.clear()))
        .put(content.clear())
        .array();
  }

  /** The content of a small file, which must be there and whole. */
  static ByteBuffer read(Path file) throws IOException {
    ByteBuffer bytes = readAll(file);
    if (bytes.remaining() <= Integer.BYTES || bytes.getInt() != of(bytes.slice())) {
      throw new DataLostException(file, "has a bad checksum");
    }
    return bytes;
  }

  /** All the bytes of a file that must be there. */
  static ByteBuffer readAll(Path file) throws IOException {
    try {
      return ByteBuffer.wrap(Files.readAllBytes(file));
    } catch (NoSuchFileException e) {
      throw new DataLostException(file, "is missing");
    }
  }
}
