package io.dueloop.http.internal.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dueloop.http.BodyWriter;
import io.dueloop.internal.util.Require;
import io.dueloop.net.AsyncOutput;
import io.dueloop.sync.AsyncLock;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * What a {@link BodyWriter} writes to. The body's end is sent only once the writer has returned,
 * even if it closes this first, because try-with-resources also closes on the way to a throw. For a
 * body with a declared length the end is its last byte, so a writer that throws after that byte has
 * sent a whole body.
 */
final class BodyOutput implements AsyncOutput {
  private static final byte[] CRLF = {'\r', '\n'};

  /** With its framing, it fits one piece. */
  private static final int LARGEST_CHUNK = Wire.PIECE - 16;

  private final Wire wire;
  private final long length;
  private final boolean chunked;

  /** Keeps the writes of several tasks whole, since a large one goes in pieces. */
  private final AsyncLock turn = new AsyncLock();

  private long written;
  private boolean closed;
  private boolean aborted;

  private BodyOutput(Wire wire, long length, boolean chunked) {
    this.wire = wire;
    this.length = length;
    this.chunked = chunked;
  }

  /** Sends a body of this length, or of any if that is -1. */
  static void run(Wire wire, long length, boolean chunked, BodyWriter writer) throws Exception {
    BodyOutput out = new BodyOutput(wire, length, chunked);
    try {
      writer.writeTo(out);
    } finally {
      out.closed = true;
    }
    out.end();
  }

  private void end() throws IOException {
    turn.acquire();
    turn.release();
    if (aborted) {
      throw new IOException("The body was aborted after " + written + " bytes.");
    }
    if (written < length) {
      throw new IllegalStateException(
          "The body ended after "
              + written
              + " bytes, but its Content-Length is "
              + length
              + ". Write that many, or leave the header out.");
    }
    if (chunked) {
      wire.write(ByteBuffer.wrap("0\r\n\r\n".getBytes(ISO_8859_1)));
    }
  }

  @Override
  public void write(ByteBuffer data) throws IOException {
    int size = Require.given(data, "data").remaining();
    turn.acquire();
    try {
      if (closed) {
        throw new IOException("The body is closed. Write all of it before its writer returns.");
      }
      if (length >= 0 && size > length - written) {
        aborted = true;
        throw new IllegalStateException(
            "The body has more bytes than its Content-Length of "
                + length
                + ". Write that many, or leave the header out.");
      }
      if (size > 0) {
        if (chunked) {
          writeChunks(data.duplicate());
        } else {
          wire.write(data.duplicate());
        }
        data.position(data.limit());
        written += size;
      }
    } finally {
      turn.release();
    }
  }

  /** Each chunk is a copy, so a large write makes several. A part of them aborts the body. */
  private void writeChunks(ByteBuffer data) throws IOException {
    int start = data.position();
    try {
      while (data.hasRemaining()) {
        int size = Math.min(data.remaining(), LARGEST_CHUNK);
        wire.write(chunkOf(data.slice(data.position(), size)));
        data.position(data.position() + size);
      }
    } finally {
      if (data.hasRemaining() && data.position() > start) {
        abort();
      }
    }
  }

  /** In one buffer, so that a cancellation cannot come between a chunk's size and its bytes. */
  private static ByteBuffer chunkOf(ByteBuffer data) {
    byte[] size = (Integer.toHexString(data.remaining()) + "\r\n").getBytes(ISO_8859_1);
    return ByteBuffer.allocate(size.length + data.remaining() + CRLF.length)
        .put(size)
        .put(data.duplicate())
        .put(CRLF)
        .flip();
  }

  @Override
  public void flush() throws IOException {
    wire.flush();
  }

  @Override
  public void shutdownOutput() {
    close();
  }

  @Override
  public void close() {
    closed = true;
  }

  @Override
  public void abort() {
    closed = true;
    aborted = true;
  }
}
