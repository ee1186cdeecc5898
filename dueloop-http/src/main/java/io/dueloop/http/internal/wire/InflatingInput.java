package io.dueloop.http.internal.wire;

import io.dueloop.http.internal.message.BodyInput;
import io.dueloop.internal.util.ByteQueue;
import io.dueloop.task.Async;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import java.util.zip.ZipException;

/**
 * A gzip body (RFC 1952), inflated a block at a time as it is read. The JDK's {@code
 * GZIPInputStream} cannot go on after a read that was cancelled, so this steps over each member's
 * header and checks its trailer itself.
 */
public final class InflatingInput extends BodyInput {
  /**
   * The parts of a member in their order, each with the flag that announces it, if it needs one.
   */
  private enum Part {
    HEADER(0, 10),
    EXTRA_LENGTH(4, 2),
    EXTRA(4, 0),
    NAME(8, 1),
    COMMENT(16, 1),
    HEADER_CHECKSUM(2, 2),
    DATA(0, 0),
    TRAILER(0, 8);

    final int flag;

    /** The bytes that must be at hand to go on. */
    final int needs;

    Part(int flag, int needs) {
      this.flag = flag;
      this.needs = needs;
    }
  }

  private static final Part[] PARTS = Part.values();
  private static final int BLOCK = 16 << 10;

  /**
   * A few bytes can inflate to many, with no read that waits, so the loop gets a turn this often.
   */
  private static final int BLOCKS_IN_A_TURN = 64;

  private final BodyInput source;
  private final ByteBuffer input = ByteBuffer.allocate(BLOCK).order(ByteOrder.LITTLE_ENDIAN).flip();
  private final ByteBuffer output = ByteBuffer.allocate(BLOCK);
  private final Inflater inflater = new Inflater(true);
  private final CRC32 checksum = new CRC32();
  private Part part = Part.HEADER;
  private int flags;
  private int extraLeft;
  private int blocks;
  private boolean over;

  /** {@code bodyLimit} counts inflated bytes. */
  public InflatingInput(BodyInput source, int bodyLimit) {
    super(bodyLimit, -1);
    this.source = source;
  }

  @Override
  protected boolean fetch(ByteQueue into) throws IOException {
    if (++blocks % BLOCKS_IN_A_TURN == 0) {
      Async.yieldNow();
    }
    for (int before = into.size(); !over && into.size() == before; ) {
      if (!step(into) && !readMore()) {
        if (part != Part.HEADER || input.hasRemaining()) {
          throw new EOFException("The body ended in the middle of its gzip stream.");
        }
        return false;
      }
    }
    return true;
  }

  private boolean readMore() throws IOException {
    input.compact();
    try {
      return source.read(input) >= 0;
    } finally {
      input.flip();
    }
  }

  /** Returns false if it needs more input. */
  @SuppressWarnings("EnumOrdinal") // The parts are declared in the order in which they come.
  private boolean step(ByteQueue into) throws IOException {
    if (input.remaining() < part.needs) {
      return false;
    }
    switch (part) {
      case HEADER -> beginMember();
      case EXTRA_LENGTH -> extraLeft = input.getChar();
      case EXTRA -> {
        int skipped = Math.min(extraLeft, input.remaining());
        input.position(input.position() + skipped);
        extraLeft -= skipped;
        if (extraLeft > 0) {
          return false;
        }
      }
      case NAME, COMMENT -> {
        if (input.get() != 0) {
          return true;
        }
      }
      case HEADER_CHECKSUM -> input.position(input.position() + part.needs);
      case DATA -> {
        boolean gaveSome = inflate(into);
        if (!inflater.finished()) {
          return gaveSome || input.hasRemaining();
        }
      }
      case TRAILER -> {
        if (input.getInt() != (int) checksum.getValue()
            || input.getInt() != (int) inflater.getBytesWritten()) {
          throw corrupt("Its checksum or its length is wrong");
        }
      }
    }
    do {
      part = PARTS[(part.ordinal() + 1) % PARTS.length];
    } while ((flags & part.flag) != part.flag);
    return true;
  }

  private void beginMember() throws IOException {
    int start = input.getInt();
    if ((start & 0xe0ffffff) != 0x088b1f) { // The magic number, deflate, and no reserved flag.
      throw corrupt("It has no gzip header");
    }
    flags = start >>> 24;
    input.position(input.position() + Part.HEADER.needs - Integer.BYTES);
    inflater.reset();
    checksum.reset();
  }

  private boolean inflate(ByteQueue into) throws IOException {
    inflater.setInput(input);
    int count;
    try {
      count = inflater.inflate(output.clear());
    } catch (DataFormatException e) {
      throw corrupt(String.valueOf(e.getMessage()));
    }
    checksum.update(output.array(), 0, count);
    into.add(output.flip());
    return count > 0;
  }

  private static IOException corrupt(String why) {
    return new ZipException("The body's gzip stream is corrupt: " + why + ".");
  }

  @Override
  protected void finished(boolean atEnd) {
    over = true;
    inflater.end();
    source.close();
  }
}
