package io.dueloop.process;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.stream.BlockQueue;
import io.dueloop.internal.util.SharedThreads;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@link Subprocess#run}. The pumps' threads collect the outputs, and wake the loop
 * once, after the exit and the end of both.
 */
final class CapturedRun extends ChildOwner {
  @SuppressWarnings("ArrayRecordComponent") // The arrays are the caller's, and are not compared.
  record Captured(int status, byte[] stdout, byte[] stderr) implements Subprocess.Result {
    @Override
    public String toString() {
      return "status "
          + status
          + ", with "
          + stdout.length
          + " bytes on stdout and "
          + stderr.length
          + " on stderr";
    }
  }

  private final byte[] input;
  private final int limit;
  private final AtomicLong total = new AtomicLong();

  /** The exit, and the end of each output. */
  private final AtomicInteger eventsToCome = new AtomicInteger(3);

  /** It is made in advance, since an event must not be counted again if the heap is full. */
  private final Runnable tellEnd = this::captured;

  private volatile byte @Nullable [] stdout;
  private volatile byte @Nullable [] stderr;

  CapturedRun(ProcessBuilder command, byte[] input, int limit) {
    super(command);
    this.input = input;
    this.limit = limit;
  }

  /** Starts the child, and suspends until it has exited and its outputs have ended. */
  Subprocess.Result toEnd() throws IOException {
    child.includeOrphans();
    launch(holdsInput(), /* exitMayWait= */ true);
    return new Captured(exited.resultNow(), requireNonNull(stdout), requireNonNull(stderr));
  }

  @Override
  void openOutputs() {
    child.stdout.pumpWith(() -> stdout = collectOrFail(child.stdout));
    child.stderr.pumpWith(() -> stderr = collectOrFail(child.stderr));
  }

  @Override
  boolean holdsInput() {
    return input.length > 0;
  }

  /** With no input, it needs to know only so that virtual time can go on. */
  @Override
  boolean needsNewsOfStart() {
    return holdsInput() || engine.hasVirtualClock();
  }

  @Override
  void noteStart(Launch launch) {
    if (holdsInput()) {
      openStdin(launch).offer(ByteBuffer.wrap(input));
    }
    starting.close();
  }

  @Override
  public void exited(int status) {
    countEvent();
  }

  @Override
  public void outputClosed() {
    countEvent();
  }

  private void countEvent() {
    if (eventsToCome.decrementAndGet() == 0) {
      SharedThreads.retryWhileHeapIsFull(tellEnd);
    }
  }

  private void captured() {
    tell(this::noteCaptured);
  }

  private void noteCaptured() {
    noteExit(child.status());
    outcome.complete(null);
  }

  /** A failure is told before the output is closed, so it comes before the last event. */
  private byte @Nullable [] collectOrFail(ChildOutput from) {
    try {
      return collect(from);
    } catch (Throwable error) {
      from.disown();
      SharedThreads.retryWhileHeapIsFull(() -> failed(error));
      return null;
    }
  }

  /** Keeps blocks, since an array that doubles would need three times the limit. */
  private byte[] collect(ChildOutput from) throws IOException {
    BlockQueue blocks = new BlockQueue();
    for (int count; (count = BlockQueue.read(from, blocks.space())) >= 0; ) {
      if (total.addAndGet(count) > limit) {
        throw new IOException(
            "The output of "
                + this
                + " is over the limit of "
                + limit
                + " bytes. Pass a larger outputLimit to Subprocess.run, or read it in parts with Subprocess.start.");
      }
      blocks.added(count);
    }
    return blocks.takeAll();
  }
}
