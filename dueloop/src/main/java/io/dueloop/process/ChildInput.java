package io.dueloop.process;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.PendingWork.Hold;
import io.dueloop.internal.stream.Sink;
import io.dueloop.internal.stream.StreamOutput;
import io.dueloop.internal.thread.Workers;
import io.dueloop.internal.util.ByteQueue;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.util.SharedThreads;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.net.AsyncOutput;
import io.dueloop.task.Action;
import io.dueloop.task.CancelledError;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A child's stdin. A pooled thread writes one block at a time, and none is taken in between.
 *
 * <p>It is open until it is {@link #ending}, and closes the pipe once the unsent bytes have gone.
 * From any state, a failed write or the closing of the subprocess drops them. Apart from that, it
 * is {@link #closed} once its user may write no more.
 *
 * <p>Bytes that are dropped count as {@link #lost} until somebody is told: a call that throws or,
 * once the user has closed the stream, the exception handler.
 */
final class ChildInput implements AsyncOutput, Sink {
  private static final int BLOCK = 64 << 10;
  private static final int HIGH_WATER_MARK = 2 * BLOCK;
  private static final long WRITER_MILLIS = 250;

  private final Engine engine;
  private final OutputStream pipe;
  private final boolean closesAtOnce;
  private final String child;
  private final AtomicInteger childsWaiters;
  private final Runnable onSettled;
  private final Runnable endChild;
  private final StreamOutput output;
  private final ByteQueue unsent = new ByteQueue();
  private @Nullable IOException failure;

  /** The size of the block that a thread is writing. */
  private int writing;

  /** Whether the latest block has gone. The writing thread knows before the loop does. */
  private volatile CompletableFuture<Boolean> blockSent = CompletableFuture.completedFuture(true);

  /** The bytes that are lost unless that block has gone, which was open when it was abandoned. */
  private int inDoubt;

  /** The calls that are under way. Each of them throws if bytes are dropped meanwhile. */
  private int calls;

  private long lost;

  /** Whether the user knows, or does not care, that what is unsent may never arrive. */
  private boolean lossIsAccepted;

  /** A pipe cannot be reset, so it then stays open until the child has been ended. */
  private boolean cutShort;

  private boolean childHasExited;
  private boolean abandoned;
  private boolean countsThePipe;
  private final Hold busy;

  /** What the work off the loop threw. Its thread sets this before it tells the loop. */
  private @Nullable Throwable workFailure;

  private boolean ending;
  private boolean pipeReleased;
  private boolean closed;

  ChildInput(
      Engine engine,
      Launch launch,
      boolean redirected,
      String child,
      AtomicInteger childsWaiters,
      Runnable onSettled,
      Runnable endChild) {
    this.endChild = endChild;
    this.childsWaiters = childsWaiters;
    this.onSettled = onSettled;
    this.engine = engine;
    this.busy = engine.pending.newHold();
    pipe = launch.stdin();
    closesAtOnce = launch.closesAtOnce();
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
    int before = Require.given(data, "data").remaining();
    boolean accepted = lossIsAccepted;
    lossIsAccepted = false;
    try {
      call("write", () -> output.write(data));
    } catch (Throwable error) {
      lossIsAccepted |= accepted || data.remaining() < before;
      throw error;
    }
  }

  @Override
  public void flush() throws IOException {
    try {
      call("flush", output::flush);
    } catch (CancelledError cancelled) {
      lossIsAccepted = true;
      throw cancelled;
    }
  }

  @Override
  public void shutdownOutput() throws IOException {
    call("shutdownOutput", output::shutdown);
  }

  private void call(String method, Action<IOException> call) throws IOException {
    Awaits.checkTask(engine, method);
    calls++;
    childsWaiters.incrementAndGet();
    try {
      call.run();
    } catch (IOException told) {
      lost = 0;
      throw told;
    } finally {
      calls--;
      childsWaiters.decrementAndGet();
    }
  }

  /** Queues all of the input and its end. The child need not read it. */
  void offer(ByteBuffer input) {
    lossIsAccepted = true;
    send(input);
    close();
  }

  @Override
  public void close() {
    engine.check("close");
    output.push();
    closed = true;
    endOutput();
    output.onClosing();
    if (!abandoned) {
      reportLoss();
    }
  }

  /** What is unsent still goes to a descendant that holds the pipe. After that, writes throw. */
  void childExited() {
    output.push();
    childHasExited = true;
    advance();
  }

  /** The user knows that the child has not finished its work. */
  void acceptLoss() {
    lossIsAccepted = true;
  }

  /**
   * Drops what is unsent. The caller closes the pipe, and then calls {@link #awaitBlock} and {@link
   * #settle}. Returns whether the input may have been cut short.
   */
  boolean abandon() {
    if (abandoned) {
      return false;
    }
    abandoned = true;
    pipeReleased = true;
    output.push();
    boolean cut = cutShort || !unsent.isEmpty() || (writing > 0 && !blockSent.getNow(false));
    if (wouldLoseInSilence()) {
      lost += unsent.size();
      inDoubt = writing;
      countsThePipe = failure == null;
    }
    unsent.clear();
    closed = true;
    output.onClosing();
    return cut;
  }

  private boolean wouldLoseInSilence() {
    return calls == 0 && !lossIsAccepted;
  }

  /** From any thread: blocks for the moment that a writer needs to notice a closed pipe. */
  void awaitBlock() {
    blockSent.completeOnTimeout(false, WRITER_MILLIS, MILLISECONDS).join();
  }

  /** Reports what {@link #abandon} has lost, with the bytes that the child left in the pipe. */
  void settle(int leftInPipe) {
    lost += countsThePipe ? leftInPipe : 0;
    countsThePipe = false;
    lost += blockSent.getNow(false) ? 0 : inDoubt;
    inDoubt = 0;
    reportLoss();
  }

  private void reportLoss() {
    if (closed && lost > 0) {
      String what = "Up to " + lost + " bytes that were written to " + this + " did not reach it";
      lost = 0;
      engine.report(
          what,
          failure != null
              ? failure
              : new IOException(
                  "The child was ended first. To let it finish, close its stdin and call waitFor."),
          null);
    }
  }

  /** Whether the pipe is closed, and there is no loss to tell of. */
  boolean isSettled() {
    return pipeReleased && !busy.isTaken() && lost == 0;
  }

  @Override
  public void send(ByteBuffer data) {
    if (childHasExited && pipeReleased && !isClosing() && data.hasRemaining()) {
      failure = new IOException("A write to " + child + " failed, since it has exited.");
    }
    if (isClosing()) {
      lost += wouldLoseInSilence() ? data.remaining() : 0;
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
    if (busy.isTaken() || pipeReleased) {
      return;
    }
    if (!unsent.isEmpty()) {
      byte[] block = unsent.take(Math.min(BLOCK, unsent.size()));
      writing = block.length;
      CompletableFuture<Boolean> sent = new CompletableFuture<>();
      blockSent = sent;
      offLoop(
          () -> {
            try {
              pipe.write(block);
              pipe.flush();
              sent.complete(true);
            } finally {
              sent.complete(false);
            }
          });
    } else if ((ending && !cutShort) || childHasExited) {
      pipeReleased = true;
      if (closesAtOnce) {
        Launch.close(pipe);
      } else {
        offLoop(pipe::close);
      }
    }
  }

  private void offLoop(Action<IOException> work) {
    busy.take();
    workFailure = null;
    Runnable finishSoon = () -> engine.enqueueThreadsafe(() -> finish(workFailure));
    try {
      Workers.POOL.execute(
          () -> {
            try {
              work.run();
            } catch (Throwable error) {
              workFailure = error;
            }
            SharedThreads.retryWhileHeapIsFull(finishSoon);
          });
    } catch (OutOfMemoryError noThread) {
      workFailure = noThread;
      finishSoon.run();
    }
  }

  private void finish(@Nullable Throwable error) {
    busy.close();
    if (error != null && !pipeReleased) {
      String hint = error instanceof IOException ? " It has ended, or has closed its stdin." : "";
      failure =
          new IOException("A write to " + child + " failed with " + error + "." + hint, error);
      lost += wouldLoseInSilence() ? backlog() : 0;
      unsent.clear();
      ending = true;
    }
    writing = 0;
    if (backlog() <= BLOCK) {
      output.setPaused(false);
    }
    output.onSent();
    advance();
    if (!abandoned) {
      reportLoss();
      onSettled.run();
    }
  }

  @Override
  public Engine engine() {
    return engine;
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

  @Override
  public int highWaterMark() {
    return HIGH_WATER_MARK;
  }

  @Override
  public void cutShort(IOException cause) {
    failure = cause;
    cutShort = true;
    lossIsAccepted = true;
    unsent.clear();
    output.onClosing();
    engine.enqueue(endChild);
  }

  @Override
  public void abort() {
    engine.check("abort");
    StreamOutput.cutShort(this, "The stdin of " + child + " was aborted", null);
  }
}
