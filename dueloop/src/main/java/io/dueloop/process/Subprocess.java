package io.dueloop.process;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dueloop.EventLoop;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.PendingWork.Hold;
import io.dueloop.internal.stream.Rethrown;
import io.dueloop.internal.thread.Workers;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.util.SharedThreads;
import io.dueloop.internal.util.Sneaky;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.net.AsyncInput;
import io.dueloop.net.AsyncOutput;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * A child process for tasks. {@link #run} runs a command to its end, and {@link #start} gives a
 * child to talk to, in a try-with-resources statement. Only its loop's owner may use it. Of its
 * methods, {@code start}, {@code run}, {@link #waitFor} and {@link #close} suspend, and each says
 * what cancellation does.
 *
 * <p>An output that is being read holds the child up while its reader is slow, and loses nothing.
 * One that nobody reads does not: see {@link #stdout}. A child that is still running when its loop
 * has closed, or when the JVM exits, is ended with its descendants.
 *
 * <p>Virtual time stands still while a child is being started or closed. It does not wait for one
 * that runs, so a time-out beats it, unless {@link io.dueloop.VirtualClock#waitBeforeJump} is set.
 */
public final class Subprocess implements AutoCloseable {
  private static final int DEFAULT_OUTPUT_LIMIT = 64 << 20;

  /** As the JVM exits, a loop that takes longer than this to run a callback counts as stopped. */
  private static final long ANSWER_MILLIS = 250;

  private static final Duration LONGEST_WAIT_AT_EXIT = Duration.ofSeconds(30);

  /** What a child left when it ended. Any thread may use it. Its arrays are not copied. */
  public sealed interface Result permits Capture.Captured {
    /** The exit status, as for {@link Subprocess#waitFor}. */
    int status();

    /** All that it wrote to stdout; empty if that was redirected. */
    byte[] stdout();

    /** All that it wrote to stderr; empty if that was redirected, or merged into stdout. */
    byte[] stderr();
  }

  // It is starting, and then running until `exited` is done. At any time it may begin `closing`,
  // which lasts until `closed` is done.
  private final EventLoop loop;
  private final Engine engine;
  private final ProcessBuilder command;
  private final String program;
  private final boolean hasInputPipe;
  private final Child child;

  /** What {@link #start} or {@link #run} waits for: null for success, or what to throw. */
  private final Promise<@Nullable Throwable> outcome;

  private final Promise<Integer> exited;
  private final Promise<@Nullable Void> closed;
  private final Runnable closeHook = this::loopClosed;
  private volatile @Nullable ProcessHandle handle;
  private @Nullable ChildInput stdin;

  /** That of {@link #run}, which has no {@link #stdout} or {@link #stderr}. */
  private @Nullable Capture capture;

  /** That of {@link #run}, if it is not empty, until it is queued with the start. */
  private byte @Nullable [] wholeInput;

  private @Nullable AsyncInput stdout;
  private @Nullable AsyncInput stderr;
  private final Hold starting;
  private final Hold running;
  private final Hold ending;
  private boolean closing;

  private Subprocess(EventLoop loop, ProcessBuilder command) {
    this.loop = loop;
    this.command = command;
    engine = Engine.of(loop);
    starting = engine.pending.newHoldOnVirtualTime();
    running = engine.pending.newHold();
    ending = engine.pending.newHoldOnVirtualTime();
    program = Commands.nameOf(command);
    hasInputPipe = Commands.hasInputPipe(command);
    child = new Child(program, new Events());
    outcome = new Promise<>(loop);
    exited = new Promise<>(loop);
    closed = new Promise<>(loop);
  }

  /**
   * Starts a child on another thread, and suspends until it runs. The builder is copied first, so
   * it may be changed or used again meanwhile. If the task is cancelled, a child that has started
   * is closed before this throws.
   *
   * @throws IOException if the program cannot be started, with its name
   * @throws IllegalStateException outside a task
   * @throws UnsupportedOperationException in a simulation
   */
  public static Subprocess start(ProcessBuilder command) throws IOException {
    Subprocess subprocess = create(command);
    try {
      subprocess.launch();
      return subprocess;
    } catch (Throwable error) {
      try (subprocess) {
        throw error;
      }
    }
  }

  private static Subprocess create(ProcessBuilder command) {
    Task.current();
    Engine.of(EventLoop.current()).refuseInSimulation("A subprocess");
    return new Subprocess(EventLoop.current(), Commands.copyOf(command));
  }

  /** As {@link #run(ProcessBuilder, byte[], int)}, with no input, and a limit of 64 MiB. */
  public static Result run(ProcessBuilder command) throws IOException {
    return run(command, new byte[0]);
  }

  /** As {@link #run(ProcessBuilder, byte[], int)}, with a limit of 64 MiB. */
  public static Result run(ProcessBuilder command, byte[] input) throws IOException {
    return run(command, input, DEFAULT_OUTPUT_LIMIT);
  }

  /**
   * Starts a child, gives it the input and then the end of the stream, and suspends until it has
   * exited and its outputs have ended, which includes what its descendants write to them. A status
   * other than zero is no error, and neither is input that it leaves unread. If this is cancelled
   * or throws, the child is {@linkplain #close closed} first.
   *
   * @param outputLimit the most bytes of stdout and stderr together
   * @throws IOException if the program cannot be started, or writes more than the limit
   * @throws IllegalArgumentException if there is input, and the command's stdin is redirected
   * @throws IllegalStateException outside a task
   * @throws UnsupportedOperationException in a simulation
   */
  public static Result run(ProcessBuilder command, byte[] input, int outputLimit)
      throws IOException {
    Require.given(command, "command");
    Require.atLeast(0, outputLimit, "outputLimit");
    if (Require.given(input, "input").length > 0 && !Commands.hasInputPipe(command)) {
      throw new IllegalArgumentException(
          "There is input, but the command's stdin is redirected. Leave it as Redirect.PIPE, or pass no input.");
    }
    try (Subprocess subprocess = create(command)) {
      return subprocess.runToEnd(input, outputLimit);
    }
  }

  private Result runToEnd(byte[] input, int outputLimit) throws IOException {
    Capture outputs = new Capture(this, outputLimit, this::failSoon);
    capture = outputs;
    wholeInput = input.length > 0 ? input : null;
    child.includeOrphans();
    outputs.readOutputsOf(child);
    launch();
    return outputs.result(exited.resultNow());
  }

  /** Starts the child, and suspends until the {@link #outcome}. */
  private void launch() throws IOException {
    engine.addCloseHook(closeHook); // Before those of the outputs, which would break the pipes.
    boolean hasStreams = capture == null;
    boolean hasInput = hasStreams || wholeInput != null;
    try {
      if (hasStreams) {
        stdout = AsyncInput.from(child.stdout);
        stderr = AsyncInput.from(child.stderr);
      }
      Workers.POOL.execute(() -> child.run(command, hasInput, !hasStreams));
    } catch (Throwable noThread) {
      child.neverStarted();
      throw noThread;
    }
    try (Hold unused = starting.take()) {
      Awaits.awaitUnchecked(outcome);
    }
    Throwable failure = outcome.resultNow();
    if (failure != null) {
      throw Sneaky.<IOException>rethrow(
          failure instanceof IOException e ? Rethrown.copyOf(e) : failure);
    }
  }

  /**
   * The child's input. Close it, or call {@code shutdownOutput}, for a child that reads to the end.
   * Once the child has stopped reading, a later write or {@code flush} throws. If stdin is
   * redirected, every write does. If written bytes are dropped and no call has thrown to say so,
   * the loop's exception handler is told.
   */
  public AsyncOutput stdin() {
    return requireNonNull(stdin);
  }

  /**
   * The child's output, which can be read after it has exited, and until {@link #close}. It is
   * empty if it is redirected. A line may have 8 MiB.
   *
   * <p>A descendant that has inherited the pipe keeps the stream open.
   *
   * <p>Before its first read, the stream holds the child up only if this method was called and no
   * task waits for the child's exit or its other streams. Otherwise the first 4 MiB are kept. If no
   * read begins within a second of that, the rest is dropped, and the read that reaches the gap
   * throws an {@link IOException}.
   *
   * <p>If a task waits for the child while an output that was partly read holds it up, a warning is
   * logged after 10 seconds.
   */
  public AsyncInput stdout() {
    child.stdout.markAskedFor();
    return requireNonNull(stdout);
  }

  /** As {@link #stdout}, for its errors. It is also empty if they are merged into stdout. */
  public AsyncInput stderr() {
    child.stderr.markAskedFor();
    return requireNonNull(stderr);
  }

  /**
   * Suspends until the child has exited, whoever still holds its pipes, and returns its status. On
   * Unix, a signal gives 128 plus its number. Cancelling this leaves the child running.
   *
   * @throws IllegalStateException outside a task
   */
  public int waitFor() {
    Awaits.checkTask(engine, "waitFor");
    child.waiters.incrementAndGet();
    try {
      Awaits.awaitUnchecked(exited.shield());
    } finally {
      child.waiters.decrementAndGet();
    }
    return exited.resultNow();
  }

  /** The status, once the child has exited. It never fails. Cancelling it ends nothing. */
  public Awaitable<Integer> exited() {
    child.waiters.incrementAndGet(); // For good, since there is no telling who awaits the result.
    return exited.shield();
  }

  /**
   * The child's id, and the way to signal it alone: the handle's {@code destroy} leaves the streams
   * open. Any thread may call this, and use the handle.
   */
  public ProcessHandle handle() {
    return requireNonNull(handle);
  }

  /**
   * Ends the child and its descendants: with SIGTERM, and with SIGKILL after 2 seconds of real
   * time. A Ctrl-C has reached the child too, so SIGTERM waits until 2 seconds after one. Unread
   * output and unsent input are dropped, and reads and writes throw. What a child left running when
   * it exited by itself is not ended.
   *
   * <p>In a task, it suspends until they have ended, even if the task is cancelled; only the end of
   * a closing loop's grace period breaks in. In a callback, or between runs of the loop, it returns
   * at once, and they are ended in the background. A closing loop waits for that, and uses force
   * when its own grace is over. It may be called again.
   */
  @Override
  public void close() {
    engine.check("close");
    if (!closing && !loop.isClosed()) {
      beginClosing();
    }
    if (closing && !closed.isDone() && isInTask()) {
      Async.uncancellable(() -> Awaits.awaitUnchecked(closed));
    }
  }

  private boolean isInTask() {
    try {
      Task.current();
      return EventLoop.current() == loop;
    } catch (IllegalStateException outsideATask) {
      return false;
    }
  }

  private void beginClosing() {
    closing = true;
    if (stdin != null && isInTask() && Task.current().cancelling() > 0 && !engine.isClosing()) {
      stdin.acceptLoss(); // Whoever cancelled the task knows that the child was cut short.
    }
    closeStreams();
    ending.take();
    engine.pending.addCloseBlocker(1);
    if ((stdin == null || stdin.isSettled()) && child.isOver()) {
      try {
        endChild(0); // Nothing is left to wait for, so it needs no thread.
      } finally {
        finishClosing();
      }
      return;
    }
    try {
      Workers.POOL.execute(() -> end(Child.GRACE_NANOS));
    } catch (OutOfMemoryError noThread) {
      end(0);
    }
  }

  private void closeStreams() {
    child.disown(stdin != null ? stdin.abandon() : wholeInput != null);
    if (stdout != null) {
      stdout.close();
    }
    if (stderr != null) {
      stderr.close();
    }
  }

  private void end(long graceNanos) {
    Runnable finishSoon = () -> engine.enqueueThreadsafe(this::finishClosing);
    try {
      endChild(graceNanos);
    } finally {
      SharedThreads.retryWhileHeapIsFull(finishSoon);
    }
  }

  private void endChild(long graceNanos) {
    child.end(graceNanos);
    if (stdin != null) {
      stdin.awaitBlock();
    }
  }

  private void noteEnd() {
    noteExit(child.status());
    if (stdin != null) {
      stdin.settle(child.unreadInput());
    }
  }

  private void finishClosing() {
    ending.close();
    engine.pending.addCloseBlocker(-1);
    engine.removeCloseHook(closeHook);
    try {
      noteEnd();
    } finally {
      closed.complete(null);
    }
  }

  /** It blocks, since no iteration is left in which to wait, and the JVM may be about to exit. */
  private void loopClosed() {
    closeStreams();
    endChild(0);
    noteEnd();
  }

  private void noteExit(@Nullable Integer status) {
    if (status != null) {
      running.close();
      exited.complete(status);
      if (stdin != null) {
        stdin.childExited();
      }
      release();
    }
  }

  /** The loop forgets a child that nobody closes, once nothing of it is left to end or report. */
  private void release() {
    if (!closing
        && exited.isDone()
        && child.outputsAreClosed()
        && stdin != null
        && stdin.isSettled()) {
      engine.removeCloseHook(closeHook);
    }
  }

  /** The program's name and the child's id, for logs. */
  @Override
  public String toString() {
    ProcessHandle known = handle;
    return known == null ? program : program + " (pid " + known.pid() + ")";
  }

  /** From any thread. */
  private void failSoon(Throwable error) {
    engine.enqueueThreadsafe(() -> outcome.complete(error));
  }

  private void noteStart(Launch launch) {
    if (closing) {
      return;
    }
    if (capture == null || wholeInput != null) {
      stdin =
          new ChildInput(
              engine, launch, !hasInputPipe, toString(), child.waiters, this::release, this::close);
      if (wholeInput != null) {
        stdin.offer(ByteBuffer.wrap(wholeInput));
        wholeInput = null;
      }
    }
    running.take();
    if (capture == null) {
      outcome.complete(null);
    } else {
      starting.close();
    }
  }

  private void noteCaptured() {
    noteExit(child.status());
    outcome.complete(null);
  }

  /** Brings the news of the child to the loop. */
  private final class Events implements Child.Listener {
    /** It is made in advance, since an event must not be counted again if the heap is full. */
    private final Runnable tellCaptured = this::captured;

    @Override
    public void failed(Throwable error) {
      failSoon(error);
    }

    /** A run with no input needs to know only so that virtual time can go on. */
    @Override
    public void started(Launch launch) {
      handle = launch.process().toHandle();
      if (capture == null || wholeInput != null || engine.hasVirtualClock()) {
        engine.enqueueThreadsafe(() -> noteStart(launch));
      }
    }

    @Override
    public void exited(int status) {
      tell(() -> noteExit(status));
    }

    @Override
    public void outputClosed() {
      tell(Subprocess.this::release);
    }

    /** A run wakes the loop once, after the exit and the end of both outputs. */
    private void tell(Runnable news) {
      if (capture == null) {
        engine.enqueueThreadsafe(news);
      } else if (capture.countEvent()) {
        SharedThreads.retryWhileHeapIsFull(tellCaptured);
      }
    }

    private void captured() {
      engine.enqueueThreadsafe(Subprocess.this::noteCaptured);
    }

    /** Shutdown hooks run side by side, so another may be stopping a loop that still runs. */
    @Override
    public long nanosForOwner() {
      CountDownLatch answered = new CountDownLatch(1);
      engine.enqueueThreadsafe(answered::countDown);
      try {
        Duration grace = engine.shutdownGrace;
        return answered.await(ANSWER_MILLIS, MILLISECONDS)
            ? Collections.min(List.of(grace, LONGEST_WAIT_AT_EXIT)).toNanos()
            : 0;
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return 0;
      }
    }
  }
}
