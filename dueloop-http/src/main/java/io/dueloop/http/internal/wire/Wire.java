package io.dueloop.http.internal.wire;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.stream.ConnectionControl;
import io.dueloop.internal.util.Nanos;
import io.dueloop.net.Connection;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.concurrent.TimeoutException;

/**
 * A connection, with the input that no codec has taken yet, and the time limit on a peer that
 * stands still. It outlives a message, so what follows one is kept for the next, or for a
 * WebSocket.
 */
public final class Wire {
  /** The buffer starts small, since many connections are idle, and grows when a read fills it. */
  private static final int FIRST_BUFFER = 1 << 10;

  private static final int LARGEST_READ = 64 << 10;

  /** The most that one write may leave in memory for a slow peer. */
  static final int PIECE = 256 << 10;

  /** How often in each period of the limit a full socket is tried. */
  private static final int PROBES = 4;

  public final Connection connection;
  public final ConnectionControl control;
  private final Duration stallTimeout;
  private ByteBuf input = newBuffer(FIRST_BUFFER);
  private boolean wasFilled;
  private boolean outputStalled;

  public Wire(Connection connection, Duration stallTimeout) {
    this.connection = connection;
    this.control = (ConnectionControl) connection;
    this.stallTimeout = stallTimeout;
    control.relyOnAnswers(); // A response, or a WebSocket's close frame.
  }

  /** An array that the collector owns, so no slice of it needs a release. */
  private static ByteBuf newBuffer(int size) {
    return Unpooled.unreleasableBuffer(Unpooled.wrappedBuffer(new byte[size])).clear();
  }

  /** The unread input. It and its slices are good until the next {@link #fill}. */
  public ByteBuf input() {
    return input;
  }

  /**
   * Suspends until there is more input, with no time limit. Returns false at the end of the stream.
   */
  public boolean fill() throws IOException {
    int size = input.capacity();
    if (input.readableBytes() == size || (wasFilled && size < LARGEST_READ)) {
      input = newBuffer(Math.min(4 * size, Math.max(2 * size, LARGEST_READ))).writeBytes(input);
    } else {
      input.discardReadBytes();
    }
    int count;
    try {
      count =
          connection.read(
              ByteBuffer.wrap(input.array(), input.writerIndex(), input.writableBytes()));
    } catch (IOException e) {
      throw explain(e);
    }
    input.writerIndex(input.writerIndex() + Math.max(0, count));
    wasFilled = !input.isWritable();
    return count >= 0;
  }

  /** As {@link #fill}, within the limit on a stall. */
  public boolean fillInTime() throws IOException {
    try {
      return Async.timeout(stallTimeout, () -> fill());
    } catch (TimeoutException e) {
      throw stalled("sent");
    }
  }

  /** For a connection that is about to idle. A buffer that a browser's headers need is kept. */
  public void trim() {
    if (input.capacity() > 4 * FIRST_BUFFER && !input.isReadable()) {
      input = newBuffer(FIRST_BUFFER);
      wasFilled = false;
    }
  }

  /**
   * Writes all the bytes, within the limit on a stall. If it is cancelled, it has sent nothing, or
   * else the connection has failed.
   */
  public void write(ByteBuffer data) throws IOException {
    int start = data.position();
    try {
      while (data.hasRemaining()) {
        ByteBuffer piece = data.slice(data.position(), Math.min(data.remaining(), PIECE));
        if (control.canWriteAtOnce(piece.remaining())) {
          connection.write(piece);
        } else {
          inTime(() -> connection.write(piece));
        }
        data.position(data.position() + piece.limit());
      }
    } finally {
      if (data.hasRemaining() && data.position() > start) {
        connection.abort();
      }
    }
  }

  /** Sends a whole file of this size, within the limit on a stall. */
  void sendFile(FileChannel file, long size) throws IOException {
    inTime(() -> connection.sendFile(file, 0, size));
  }

  /** Suspends until the kernel has all that was written, within the limit on a stall. */
  public void flush() throws IOException {
    inTime(connection::flush);
  }

  private void inTime(Action<IOException> sending) throws IOException {
    if (Nanos.of(stallTimeout) == Nanos.NEVER) {
      sending.run();
      return;
    }
    StallWatch watch = new StallWatch();
    Handle timer =
        watch.loop.callEvery(stallTimeout.plusNanos(PROBES - 1).dividedBy(PROBES), watch);
    try {
      sending.run();
    } catch (IOException e) {
      throw explain(e);
    } finally {
      timer.cancel();
    }
  }

  /**
   * Aborts the connection once the kernel has taken nothing for the limit. It tries the socket,
   * because the kernel calls a full one writable only after much of its buffer has gone, and so a
   * slow, steady reader would look stalled.
   */
  private final class StallWatch implements Runnable {
    final EventLoop loop = EventLoop.current();
    private final long began = loop.time();

    @Override
    public void run() {
      long moved = Math.max(began, control.probeOutput());
      if (loop.time() - moved >= Nanos.of(stallTimeout)) {
        outputStalled = true;
        connection.abort();
      }
    }
  }

  /** A stalled write aborts the connection, which also ends a read that another task waits in. */
  private IOException explain(IOException thrown) {
    return outputStalled ? stalled("taken") : thrown;
  }

  private IOException stalled(String what) {
    return control.blame(
        new SocketTimeoutException(
            connection.remoteAddress()
                + " has "
                + what
                + " nothing for "
                + Nanos.text(Nanos.of(stallTimeout))
                + ", which is the limit of HttpOptions.withStallTimeout."));
  }
}
