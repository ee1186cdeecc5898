package io.dueloop.internal.socket;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.util.ByteQueue;
import io.dueloop.internal.util.SpareArrays;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * A connected socket, and the bytes that it has not taken yet.
 *
 * <p>Its output goes from open to {@link #endingOutput}. Once the unsent bytes have gone, {@link
 * Linger} takes the last steps. A socket that has an {@link #ending} is closing, and discards its
 * input.
 *
 * <p>From any state, a write that fails leads to {@link #outputFailed}. The input is not affected.
 */
public final class SocketLayer implements Layer {

  private static final long LONG_AGO = Long.MIN_VALUE;

  private final EventLoop loop;
  private final Owner owner;
  private final SocketChannel channel;
  private final SharedBuffers buffers;
  private final ByteQueue unsent = new ByteQueue();
  private Above above;
  private @Nullable Handle reader;
  private @Nullable Handle writer;
  private @Nullable Ending ending;
  private @Nullable Linger linger;
  private boolean inputEnded;
  private boolean endingOutput;
  private boolean outputFailed;
  private boolean mayAnswerLate;

  /** How many bytes the kernel has taken. */
  private long sent;

  private long lastSent = LONG_AGO;
  private long lastReceived = LONG_AGO;

  /** When input last came that nobody will read. */
  private long lastUnwantedInput = LONG_AGO;

  public SocketLayer(EventLoop loop, Owner owner, SocketChannel channel, Above above) {
    this.loop = loop;
    this.owner = owner;
    this.channel = channel;
    this.buffers = SharedBuffers.of(Engine.of(loop));
    this.above = above;
    unsent.borrowFrom(spares());
  }

  /** What the queues of this connection borrow from. */
  public SpareArrays spares() {
    return Engine.of(loop).shared(SpareArrays.class, SpareArrays::new);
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
    if (ending != null) {
      discardInput();
      return;
    }
    ByteBuffer buffer = buffers.input.clear();
    int count = readInto(buffer);
    if (count > 0) {
      lastReceived = loop.time();
      above.onData(buffer.flip());
    } else if (count < 0) {
      above.onEndOfStream();
    }
  }

  /** It may be called while the buffer for input is in use. */
  void discardInput() {
    int count = readInto(buffers.output.clear());
    if (count > 0) {
      expectInput();
    }
    if (count != 0 && linger != null) {
      linger.onDiscarded(count);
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
      owner.end(
          ending == null || linger == null || linger.isEmptying()
              ? e
              : null); // Otherwise all has been sent.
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

  /**
   * Returns what to write in place of {@code first}. If that saves a system call and a packet, it
   * also has the start of {@code next}, taken from there. It must be written at once.
   */
  public ByteBuffer join(ByteBuffer first, ByteBuffer next) {
    ByteBuffer both = buffers.joined;
    if (!buffers.joinsWrites || next.isDirect() || !unsent.isEmpty()) {
      return first;
    }
    both.clear().put(first);
    int count = Math.min(next.remaining(), both.remaining());
    both.put(both.position(), next, next.position(), count).limit(both.position() + count);
    next.position(next.position() + count);
    return both.rewind();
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
    return Sockets.isReal(file) && Sockets.isReal(channel);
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
      noteSent(taken);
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
        noteSent(data.position() - before);
      }
    } catch (IOException e) {
      failOutput(e);
    }
  }

  private void noteSent(long count) {
    sent += count;
    lastSent = loop.time();
  }

  void failOutput(IOException cause) {
    outputFailed = true;
    unsent.clear();
    Handles.cancelAll(writer);
    writer = null;
    above.onOutputFailed(cause);
    if (ending != null) {
      owner.end(null);
    }
  }

  private boolean sendCopy(ByteBuffer data) throws IOException {
    int count = Math.min(data.remaining(), buffers.output.capacity());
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
    unsent.drop(unsent.size() - view.remaining());
    if (unsent.isEmpty()) {
      Handles.cancelAll(writer);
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
    if (!unsent.isEmpty() && channel.isOpen()) {
      flush();
    }
    if (reader != null && channel.isOpen()) {
      read();
    }
  }

  /** For a socket that cannot wait any longer: has the kernel take as much as it possibly will. */
  public void flushAtLast() {
    probe();
    if (!unsent.isEmpty() && channel.isOpen()) {
      try {
        channel.setOption(StandardSocketOptions.SO_SNDBUF, Integer.MAX_VALUE);
        flush();
      } catch (IOException refused) {
        // The bytes stay unsent, and the caller reports that.
      }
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
  public void close(Ending how) {
    if (ending != null) {
      return;
    }
    ending = endingOutput ? Ending.COMPLETE : how;
    setReading(true);
    shutdownOutput();
  }

  /** The peer is in the middle of sending, so closing must linger even if nothing was written. */
  public void expectInput() {
    lastUnwantedInput = loop.time();
  }

  /** Makes closing linger through any silence: the peer will answer bytes as it gets to them. */
  void expectLateInput() {
    mayAnswerLate = true;
  }

  private void finishOutput() {
    if (!endingOutput || !unsent.isEmpty()) {
      return;
    }
    if (outputFailed || !channel.isOpen()) {
      if (ending != null) {
        owner.end(null);
      }
      return;
    }
    if (linger == null) {
      linger = new Linger(loop, owner, this, channel, ending == Ending.CUT_SHORT);
    }
    if (ending != null) {
      linger.close();
    } else {
      linger.shutdownOutput();
    }
  }

  boolean mayAnswerLate() {
    return mayAnswerLate;
  }

  long sent() {
    return sent;
  }

  /** The loop time at which the kernel last took bytes. */
  public long lastSent() {
    return lastSent;
  }

  /** The loop time at which bytes last moved in either direction, not counting discarded ones. */
  public long lastActive() {
    return Math.max(lastSent, lastReceived);
  }

  /** The loop time at which input last came that nobody will read. */
  public long lastUnwantedInput() {
    return lastUnwantedInput;
  }

  /** Whether input has come that nobody will read, so that more is likely. */
  public boolean isPeerSending() {
    return lastUnwantedInput != LONG_AGO && !inputEnded;
  }

  /** Whether so much was sent that a slow peer may not have all of it yet. */
  public boolean hasSentMuch() {
    return sent > Linger.FIRST_FLIGHT;
  }

  /** Whether its output is ending, and waits for the peer to take what the kernel holds. */
  public boolean kernelHoldsOutput() {
    return linger != null && linger.isEmptying();
  }

  /** Whether the peer is known not to have taken what the kernel holds. */
  public boolean isPeerBehind() {
    return linger != null && linger.isPeerBehind();
  }

  /** Closes the socket now. Without a reset, the kernel goes on sending what it holds. */
  public void release(boolean reset) {
    Handles.cancelAll(reader, writer);
    if (linger != null) {
      linger.stop();
    }
    if (reset) {
      Sockets.reset(channel);
    } else {
      Sockets.close(channel);
    }
    unsent.clear();
    Engine engine = Engine.of(loop);
    if (!loop.isRunning() && !engine.isClosing()) {
      engine.releaseClosedChannels(); // No poll is coming to do it.
    } else if (reset) {
      engine.releaseClosedChannelsAfterRun();
    }
  }
}
