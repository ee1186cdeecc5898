package io.dueloop.internal.stream;

import io.dueloop.Handle;
import io.dueloop.internal.loop.Engine;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A pipe that an {@link InputPump} has lent to a loop. The loop polls and reads it as it does a
 * socket, so bytes in bulk need no hand-off between threads.
 *
 * <p>The pump's thread stands by meanwhile. Once the bytes stop flowing, because the writer is
 * silent or the reader is, it <em>recalls</em> the pipe, and the loop <em>gives it back</em>.
 */
public final class LentPipe {
  /** One for a loop. It is in use only within a call that runs no code of a user's. */
  private static final class Buffer {
    final ByteBuffer bytes = ByteBuffer.allocateDirect(64 << 10);
  }

  private final InputPump.Host host;
  private final SelectableChannel channel;
  private final AtomicBoolean flowed = new AtomicBoolean(true);

  // Only the loop uses these.
  private @Nullable Handle reader;
  private @Nullable Engine polledBy;

  LentPipe(InputPump.Host host, SelectableChannel channel) throws IOException {
    this.host = host;
    this.channel = channel;
    channel.configureBlocking(false);
  }

  /** On the pump's thread: whether bytes were read since the last call. */
  boolean hasFlowed() {
    return flowed.getAndSet(false);
  }

  /** Takes what the pipe holds, if anything, and has the loop run {@code onReadable} for more. */
  public InputPump.Batch take(Engine engine, Runnable onReadable) {
    ByteBuffer data = engine.shared(Buffer.class, Buffer::new).bytes.clear();
    int count;
    try {
      count = host.read(data);
    } catch (IOException e) {
      return new InputPump.Batch(data.limit(0), false, true, e);
    }
    if (count > 0) {
      flowed.set(true);
    }
    if (count >= 0 && reader == null) {
      reader = engine.channels.addReader(channel, onReadable);
      polledBy = engine;
    }
    return new InputPump.Batch(data.flip(), false, count < 0, null);
  }

  /** Until the next {@link #take}. */
  public void stopPolling() {
    if (reader != null) {
      reader.cancel();
      reader = null;
    }
  }

  /** On the loop: leaves the channel as it was before it was lent. */
  void restore() {
    stopPolling();
    if (polledBy != null) {
      polledBy.releaseClosedChannels(); // Or closing the channel would wait for the next poll.
    }
    try {
      channel.configureBlocking(true);
    } catch (IOException closed) {
      // The pump's next read fails too.
    }
  }
}
