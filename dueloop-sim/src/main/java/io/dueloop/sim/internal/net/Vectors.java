package io.dueloop.sim.internal.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Reads into, and writes from, several buffers by one call with a single buffer. */
final class Vectors {
  private Vectors() {}

  static int scatter(ReadableByteChannel channel, ByteBuffer[] buffers, int offset, int length)
      throws IOException {
    List<ByteBuffer> parts = range(buffers, offset, length);
    ByteBuffer joined = roomFor(parts, TcpEndpoint.WINDOW);
    int count =
        channel.read(
            parts.stream().anyMatch(ByteBuffer::isReadOnly) ? joined.asReadOnlyBuffer() : joined);
    joined.flip();
    for (ByteBuffer part : parts) {
      int taken = Math.min(joined.remaining(), part.remaining());
      if (taken > 0) {
        part.put(joined.slice(joined.position(), taken));
        joined.position(joined.position() + taken);
      }
    }
    return count;
  }

  /** The buffers go as one write, so how a library happens to cut up its bytes changes no event. */
  static int gather(
      WritableByteChannel channel, boolean whole, ByteBuffer[] buffers, int offset, int length)
      throws IOException {
    List<ByteBuffer> parts = range(buffers, offset, length);
    ByteBuffer joined = roomFor(parts, whole ? Integer.MAX_VALUE : TcpEndpoint.WINDOW);
    for (ByteBuffer part : parts) {
      joined.put(part.slice(part.position(), Math.min(part.remaining(), joined.remaining())));
    }
    int written = channel.write(joined.flip());
    int left = written;
    for (ByteBuffer part : parts) {
      int taken = Math.min(left, part.remaining());
      part.position(part.position() + taken);
      left -= taken;
    }
    return written;
  }

  private static List<ByteBuffer> range(ByteBuffer[] buffers, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, buffers.length);
    return Arrays.asList(buffers).subList(offset, offset + length);
  }

  private static ByteBuffer roomFor(List<ByteBuffer> parts, int most) {
    long total = parts.stream().mapToLong(ByteBuffer::remaining).sum();
    return ByteBuffer.allocate((int) Math.min(total, most));
  }
}
