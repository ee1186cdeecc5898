package io.dueloop.internal.stream;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Objects;

/**
 * Bytes, first in first out, in blocks that are filled in place and then used again. Its calls need
 * a lock, but one thread may fill the {@link #space} while another reads what it has {@linkplain
 * #take taken}, both without that lock.
 */
public final class BlockQueue {
  /** Blocks start small, since many streams are idle, and grow when a read fills one. */
  private static final int FIRST_BLOCK = 8 << 10;

  private static final int LARGEST_BLOCK = 64 << 10;
  private static final int MOST_SPARES = 4;

  private static final class Block {
    final byte[] bytes;
    int taken;
    int filled;

    Block(byte[] bytes) {
      this.bytes = bytes;
    }
  }

  private final ArrayDeque<Block> blocks = new ArrayDeque<>(0);
  private final ArrayDeque<byte[]> spares = new ArrayDeque<>(0);
  private int blockSize = FIRST_BLOCK;
  private int size;

  public int size() {
    return size;
  }

  /** Where the next bytes go: at least a quarter of a block. */
  public ByteBuffer space() {
    Block last = blocks.peekLast();
    if (last == null || last.bytes.length - last.filled < blockSize / 4) {
      last = new Block(spares.isEmpty() ? new byte[blockSize] : spares.pop());
      blocks.add(last);
    }
    return ByteBuffer.wrap(last.bytes, last.filled, last.bytes.length - last.filled);
  }

  /** Reads into a {@link #space}, and returns how many bytes, or -1 at the end of the stream. */
  public static int read(InputStream from, ByteBuffer space) throws IOException {
    int count = from.read(space.array(), space.arrayOffset() + space.position(), space.remaining());
    return count < 0 ? -1 : Objects.checkIndex(count, space.remaining() + 1);
  }

  /** Adds this many bytes, which stand at the start of the latest {@link #space}. */
  public void added(int count) {
    Block last = blocks.getLast();
    last.filled += count;
    size += count;
    if (last.filled == last.bytes.length) {
      blockSize = Math.min(2 * blockSize, LARGEST_BLOCK);
    }
  }

  /** Removes the first bytes, up to a block. They can be read until the next call. */
  ByteBuffer take() {
    while (blocks.size() > 1 && blocks.element().taken == blocks.element().filled) {
      byte[] used = blocks.remove().bytes;
      if (used.length == LARGEST_BLOCK && spares.size() < MOST_SPARES) {
        spares.push(used);
      }
    }
    Block first = blocks.peek();
    if (first == null) {
      return ByteBuffer.allocate(0);
    }
    ByteBuffer data = ByteBuffer.wrap(first.bytes, first.taken, first.filled - first.taken);
    first.taken = first.filled;
    size -= data.remaining();
    return data;
  }

  /** Removes all bytes. */
  public byte[] takeAll() {
    ByteBuffer all = ByteBuffer.allocate(size);
    while (all.hasRemaining()) {
      all.put(take());
    }
    return all.array();
  }

  /** Lets go of all bytes and blocks. */
  void clear() {
    blocks.clear();
    spares.clear();
    size = 0;
  }
}
