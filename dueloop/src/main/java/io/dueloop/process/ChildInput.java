package io.dueloop.process;

import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.socket.ByteQueue;
import io.dueloop.internal.stream.Sink;
import io.dueloop.internal.stream.StreamOutput;
import io.dueloop.internal.thread.HeapRoom;
import io.dueloop.internal.thread.Workers;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.net.AsyncOutput;
import io.dueloop.task.Action;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A child's stdin. A pooled thread writes one block at a time, and none is taken in between.
 *
 * <p>It is open until it is {@link #ending}, and closes the pipe once the unsent bytes have gone.
 * From any state, a failed write or the closing of the subprocess drops them. Apart from that, it
 * is {@link #closed} once its user may write no more.
 */
final class ChildInput implements AsyncOutput, Sink {
  private static final int BLOCK = 64 << 10;
  private static final int HIGH_WATER_MARK = 2 * BLOCK;

  private final LoopAccess access;
  private final OutputStream pipe;
  private final String child;
  private final StreamOutput output;
  private final ByteQueue unsent = new ByteQueue();
  private @Nullable IOException failure;

  /** The size of the block that a thread is writing. */
  private int writing;

  private boolean busy;
  private boolean ending;
  private boolean pipeReleased;
  private boolean closed;

  ChildInput(LoopAccess access, OutputStream pipe, boolean redirected, String child) {
    this.access = access;
    this.pipe = pipe;
    this.child = child;
    output = new StreamOutput(this);
    if (redirected) {
      pipeReleased = true;
      failure =
          new IOException(
              "The stdin of "
                  + child
                  + " is redirected. To write to it, leave it as Redirect.PIPE.");
    }
  }

  @Override
  public void write(ByteBuffer data) throws IOException {
    Awaits.checkTask(access, "write");
    output.write(Require.given(data, "data"));
  }

  @Override
  public void flush() throws IOException {
    Awaits.checkTask(access, "flush");
    output.flush();
  }

  @Override
  public void shutdownOutput() throws IOException {
    Awaits.checkTask(access, "shutdownOutput");
    output.shutdown();
  }

  @Override
  public void close() {
    access.check("close");
    output.push();
    closed = true;
    endOutput();
    output.onClosing();
  }

  /** Drops what is unsent, and leaves the closing of the pipe to the caller. */
  void abandon() {
    closed = true;
    pipeReleased = true;
    unsent.clear();
    output.onClosing();
  }

  @Override
  public void send(ByteBuffer data) {
    if (isClosing()) {
      data.position(data.limit());
      return;
    }
    unsent.add(data);
    advance();
    if (backlog() > HIGH_WATER_MARK) {
      output.setPaused(true);
    }
  }

  @Override
  public void endOutput() {
    ending = true;
    advance();
  }

  private void advance() {
    if (busy || pipeReleased) {
      return;
    }
    if (!unsent.isEmpty()) {
      byte[] block = unsent.take(Math.min(BLOCK, unsent.size()));
      writing = block.length;
      offLoop(
          () -> {
            pipe.write(block);
            pipe.flush();
          });
    } else if (ending) {
      pipeReleased = true;
      offLoop(pipe::close);
    }
  }

  private void offLoop(Action<IOException> work) {
    busy = true;
    access.pending().addOutsideWork(1, false);
    try {
      Workers.POOL.execute(
          () -> {
            try {
              work.run();
              finishSoon(null);
            } catch (Throwable error) {
              HeapRoom.awaitAfter(error);
              finishSoon(error);
            }
          });
    } catch (OutOfMemoryError noThread) {
      finishSoon(noThread);
    }
  }

  private void finishSoon(@Nullable Throwable error) {
    access.enqueueThreadsafe(() -> finish(error));
  }

  private void finish(@Nullable Throwable error) {
    access.pending().addOutsideWork(-1, false);
    busy = false;
    writing = 0;
    if (error != null && !pipeReleased) {
      String hint = error instanceof IOException ? " It has ended, or has closed its stdin." : "";
      failure =
          new IOException("A write to " + child + " failed with " + error + "." + hint, error);
      unsent.clear();
      ending = true;
    }
    advance();
    if (backlog() <= BLOCK) {
      output.setPaused(false);
    }
    output.onSent();
  }

  @Override
  public LoopAccess access() {
    return access;
  }

  @Override
  public long backlog() {
    return (long) writing + unsent.size();
  }

  @Override
  public boolean isClosing() {
    return closed || failure != null;
  }

  @Override
  public @Nullable IOException failure() {
    return failure;
  }

  @Override
  public IOException failureOrClosed() {
    return failure != null ? failure : new IOException("The stdin of " + child + " is closed.");
  }

  @Override
  public IOException newException(String message) {
    return new IOException(message);
  }

  @Override
  public Runnable job(Runnable work) {
    return work;
  }

  @Override
  public String toString() {
    return "the stdin of " + child;
  }
}
