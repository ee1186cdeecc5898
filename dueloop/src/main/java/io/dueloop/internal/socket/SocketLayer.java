package io.dueloop.internal.socket;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.TimerHandle;
import io.dueloop.internal.LoopAccess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A connected socket, and the bytes that it has not taken yet.
 *
 * <p>Its output goes from open to {@link #endingOutput}, and is shut once the unsent bytes have
 * gone. If the socket is {@link #closing} by then, it closes at once, or first <em>lingers</em>: it
 * discards input until the peer ends its stream or the {@link #quiet} timer fires.
 */
public final class SocketLayer implements Layer {
  /** How long a closing socket waits for more of the input that it is discarding. */
  private static final Duration QUIET = Duration.ofSeconds(1);

  private final EventLoop loop;
  private final Owner owner;
  private final SocketChannel channel;
  private final SharedBuffers buffers;
  private final ByteQueue unsent = new ByteQueue();
  private Above above;
  private @Nullable Handle reader;
  private @Nullable Handle writer;
  private @Nullable TimerHandle quiet;
  private boolean inputEnded;
  private boolean endingOutput;
  private boolean closing;
  private boolean peerMaySend;

  public SocketLayer(EventLoop loop, Owner owner, SocketChannel channel, Above above) {
    this.loop = loop;
    this.owner = owner;
    this.channel = channel;
    this.buffers = SharedBuffers.of(LoopAccess.of(loop));
    this.above = above;
  }

  void setAbove(Above above) {
    this.above = above;
  }

  boolean hasInputEnded() {
    return inputEnded;
  }

  @Override
  public void setReading(boolean on) {
    if (on && reader == null && !inputEnded && canWatch()) {
      reader = loop.addReader(channel, owner.job(this::read));
    } else if (!on && reader != null) {
      reader.cancel();
      reader = null;
    }
  }

  private boolean canWatch() {
    return channel.isOpen() && !loop.isClosed();
  }

  private void read() {
    ByteBuffer buffer = buffers.input.clear();
    int count = readInto(buffer);
    if (closing) {
      discarded(count);
    } else if (count > 0) {
      owner.touch();
      above.onData(buffer.flip());
    } else if (count < 0) {
      above.onEndOfStream();
    }
  }

  private int readInto(ByteBuffer buffer) {
    try {
      int count = channel.read(buffer);
      if (count < 0) {
        inputEnded = true;
        setReading(false);
      }
      return count;
    } catch (IOException e) {
      owner.end(quiet == null ? e : null); // While lingering, all has been sent.
      return 0;
    }
  }

  @Override
  public void write(ByteBuffer data) {
    if (unsent.isEmpty()) {
      send(data);
    }
    if (!channel.isOpen()) {
      data.position(data.limit());
    } else if (data.hasRemaining()) {
      unsent.add(data);
      if (writer == null && canWatch()) {
        writer = loop.addWriter(channel, owner.job(this::flush));
      }
    }
  }

  /** Sends as much as the socket takes. */
  private void send(ByteBuffer data) {
    try {
      boolean room = channel.isOpen();
      while (room && data.hasRemaining()) {
        room = data.isDirect() ? channel.write(data) > 0 && !data.hasRemaining() : sendCopy(data);
      }
      owner.touch();
    } catch (IOException e) {
      owner.end(e);
    }
  }

  private boolean sendCopy(ByteBuffer data) throws IOException {
    int count = Math.min(data.remaining(), SharedBuffers.SIZE);
    int sent =
        channel.write(buffers.output.clear().put(0, data, data.position(), count).limit(count));
    data.position(data.position() + sent);
    return sent == count;
  }

  private void flush() {
    ByteBuffer view = unsent.view();
    send(view);
    if (!channel.isOpen()) {
      return;
    }
    unsent.drop(unsent.size() - view.remaining());
    if (unsent.isEmpty()) {
      requireNonNull(writer).cancel();
      writer = null;
      finishOutput();
    }
    above.onSent();
  }

  @Override
  public int unsentBytes() {
    return unsent.size();
  }

  @Override
  public void shutdownOutput() {
    endingOutput = true;
    finishOutput();
  }

  @Override
  public void close() {
    closing = true;
    setReading(true);
    shutdownOutput();
  }

  /** Makes closing linger, even if the socket has no input at that moment. */
  public void expectInput() {
    peerMaySend = true;
  }

  /**
   * Input that reaches a closed socket makes the kernel reset the connection, and drop output that
   * it still holds. So if the peer may be sending, we linger until it ends or falls quiet.
   */
  private void finishOutput() {
    if (!endingOutput || !unsent.isEmpty() || !channel.isOpen() || quiet != null) {
      return;
    }
    if (closing && !inputEnded) {
      peerMaySend |= readInto(buffers.output.clear()) > 0;
    }
    if (closing && (inputEnded || !peerMaySend || !canWatch())) {
      owner.end(null);
      return;
    }
    try {
      channel.shutdownOutput();
      quiet = closing ? loop.callLater(QUIET, owner.job(() -> owner.end(null))) : null;
    } catch (IOException e) {
      owner.end(e);
    }
  }

  private void discarded(int count) {
    peerMaySend = true;
    if (quiet != null && count < 0) {
      owner.end(null);
    } else if (quiet != null) {
      quiet.rescheduleAfter(QUIET);
    }
  }

  /** Closes the socket now. A stream that is cut short must not look complete, so that resets. */
  public void release(boolean reset) {
    Handles.cancelAll(reader, writer, quiet);
    if (reset || !unsent.isEmpty()) {
      Sockets.reset(channel);
    } else {
      Sockets.close(channel);
    }
    unsent.clear();
  }
}
