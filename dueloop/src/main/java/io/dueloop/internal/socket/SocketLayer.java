package io.dueloop.internal.socket;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.TimerHandle;
import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.util.Nanos;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A connected socket, and the bytes that it has not taken yet.
 *
 * <p>Its output goes from open to {@link #endingOutput}, and is shut once the unsent bytes have
 * gone. If the socket is {@link #closing} by then, it closes at once, or first is {@link
 * #lingering}: it discards input until the peer ends its stream or the {@link #quiet} timer fires.
 * There is no such timer if the peer {@link #mayAnswerLate}; the owner's limit on closing remains.
 *
 * <p>From any state, a write that fails leads to {@link #outputFailed}. The input is not affected.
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
  private boolean lingering;
  private boolean outputFailed;
  private boolean peerMaySend;
  private boolean mayAnswerLate;

  /** The loop time until which the peer counts as slow, because the kernel's buffer was full. */
  private long slowUntil = Long.MIN_VALUE;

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
      LoopAccess.of(loop).setShortcut(reader, owner::wakeReader);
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
      owner.end(lingering ? null : e); // While lingering, all has been sent.
      return 0;
    }
  }

  @Override
  public void write(ByteBuffer data) {
    if (unsent.isEmpty()) {
      send(data);
    }
    if (!canSend()) {
      data.position(data.limit());
    } else if (data.hasRemaining()) {
      queue(data);
    }
  }

  private void queue(ByteBuffer data) {
    unsent.add(data);
    if (writer == null && canWatch()) {
      writer = loop.addWriter(channel, owner.job(this::flush));
    }
  }

  /**
   * Only between the JDK's own channels does the kernel do the work. Another file's {@code
   * transferTo} would save nothing, and might spin until a full socket has room.
   */
  public boolean canTransferFrom(FileChannel file) {
    Module jdk = FileChannel.class.getModule();
    return jdk.equals(file.getClass().getModule()) && jdk.equals(channel.getClass().getModule());
  }

  /**
   * Sends as much of a file as the socket takes. Nothing may be unsent.
   *
   * <p>{@code transferTo} returns 0 both for a full socket and at the end of the file, and throws
   * alike for a failure of either. Reading one byte tells them apart. If the socket is full, that
   * byte is queued, so that waiting for room and the time limits work as for any write.
   *
   * @return how many bytes were taken, or -1 at the end of the file
   * @throws IOException if the file fails
   */
  public long transferFrom(FileChannel file, long position, long most) throws IOException {
    long taken;
    try {
      taken = file.transferTo(position, most, channel);
    } catch (IOException e) {
      if (!file.isOpen()) {
        throw e;
      }
      file.read(ByteBuffer.allocate(1), position);
      failOutput(e);
      return 0;
    }
    if (taken > 0) {
      owner.touch();
      return taken;
    }
    ByteBuffer next = ByteBuffer.allocate(1);
    int read = file.read(next, position);
    if (read > 0) {
      queue(next.flip());
    }
    return read;
  }

  private boolean canSend() {
    return !outputFailed && channel.isOpen();
  }

  /** Sends as much as the socket takes. */
  private void send(ByteBuffer data) {
    try {
      int before = data.position();
      boolean room = canSend();
      while (room && data.hasRemaining()) {
        room = data.isDirect() ? channel.write(data) > 0 && !data.hasRemaining() : sendCopy(data);
      }
      if (data.position() != before) {
        owner.touch();
      }
    } catch (IOException e) {
      failOutput(e);
    }
  }

  private void failOutput(IOException cause) {
    outputFailed = true;
    unsent.clear();
    Handles.cancelAll(writer);
    writer = null;
    above.onOutputFailed(cause);
    if (closing) {
      owner.end(null);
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
    if (!canSend()) {
      return;
    }
    slowUntil = Nanos.plus(loop.time(), QUIET.toNanos());
    unsent.drop(unsent.size() - view.remaining());
    if (unsent.isEmpty()) {
      requireNonNull(writer).cancel();
      writer = null;
      finishOutput();
    }
    above.onSent();
  }

  /**
   * Moves what can move now, without waiting for the poller, which calls a socket writable only
   * once much of its buffer is free. Only for a call that comes straight from the loop.
   */
  public void probe() {
    if (writer != null && channel.isOpen()) {
      flush();
    }
    readNow();
  }

  /** Reads once, if it is reading. Not for a call from within a protocol's callback. */
  public void readNow() {
    if (reader != null && channel.isOpen()) {
      read();
    }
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

  /** Makes closing linger through any silence: the peer will answer bytes as it gets to them. */
  void expectLateInput() {
    peerMaySend = true;
    mayAnswerLate = true;
  }

  /**
   * Input that reaches a closed socket makes the kernel reset the connection, and drop output that
   * it still holds. So if the peer may be sending, we linger until it ends or falls quiet. The
   * silence of a slow peer proves nothing, since it has much of our output still to read.
   */
  private void finishOutput() {
    if (!endingOutput || !unsent.isEmpty() || !channel.isOpen() || lingering) {
      return;
    }
    if (closing && !inputEnded) {
      peerMaySend |= readInto(buffers.output.clear()) > 0;
    }
    if (closing && (inputEnded || outputFailed || !peerMaySend || !canWatch())) {
      owner.end(null);
      return;
    }
    if (outputFailed) {
      return;
    }
    try {
      channel.shutdownOutput();
    } catch (IOException e) {
      failOutput(e);
      return;
    }
    lingering = closing;
    if (lingering && !mayAnswerLate && loop.time() >= slowUntil) {
      quiet = loop.callLater(QUIET, owner.job(() -> owner.end(null)));
    }
  }

  private void discarded(int count) {
    peerMaySend = true;
    if (lingering && count < 0) {
      owner.end(null);
    } else if (quiet != null && count > 0) {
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
    LoopAccess access = LoopAccess.of(loop);
    if (!loop.isRunning() && !access.isClosing()) {
      access.releaseClosedChannels(); // No poll is coming to do it.
    } else if (reset) {
      access.releaseClosedChannelsAfterRun();
    }
  }
}
