package io.dueloop.process;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dueloop.EventLoop;
import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.PendingWork.Hold;
import io.dueloop.internal.stream.Rethrown;
import io.dueloop.internal.thread.Workers;
import io.dueloop.internal.util.SharedThreads;
import io.dueloop.internal.util.Sneaky;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * The loop's side of a {@link Child}: it launches the child, keeps its stdin, and closes it. A
 * subclass decides what becomes of the outputs, and which news the loop must hear. The methods of
 * {@link Child.Listener} run on other threads, and all else on the loop.
 *
 * <p>It is starting, and then running until {@link #exited} is done. At any time it may begin
 * {@link #closing}, which lasts until {@link #closed} is done.
 */
abstract class ChildOwner implements Child.Listener, AutoCloseable {
  /** As the JVM exits, a loop that takes longer than this to run a callback counts as stopped. */
  private static final long ANSWER_MILLIS = 250;

  private static final Duration LONGEST_WAIT_AT_EXIT = Duration.ofSeconds(30);

  final Engine engine;
  final Child child;
  final Promise<Integer> exited;

  /** What {@link #launch} waits for: null for success, or what to throw. */
  final Promise<@Nullable Throwable> outcome;

  /** Taken from the launch until the {@link #outcome}, unless it is closed sooner. */
  final Hold starting;

  private final EventLoop loop;
  private final ProcessBuilder command;
  private final String program;
  private final boolean hasInputPipe;
  private final Promise<@Nullable Void> closed;
  private final Runnable closeHook = this::loopClosed;
  private final Hold running;
  private final Hold ending;
  private volatile @Nullable ProcessHandle handle;
  private @Nullable ChildInput stdin;
  private boolean closing;

  /** For the loop of the present task. */
  ChildOwner(ProcessBuilder original) {
    Task.current();
    loop = EventLoop.current();
    engine = Engine.of(loop);
    engine.refuseInSimulation("A subprocess");
    command = Commands.copyOf(original);
    starting = engine.pending.newHoldOnVirtualTime();
    running = engine.pending.newHold();
    ending = engine.pending.newHoldOnVirtualTime();
    program = Commands.nameOf(command);
    hasInputPipe = Commands.hasInputPipe(command);
    child = new Child(program, this);
    outcome = new Promise<>(loop);
    exited = new Promise<>(loop);
    closed = new Promise<>(loop);
  }

  /** Gives each output of the child its reader, before the child starts. */
  abstract void openOutputs();

  /** The child is being ended, and has been disowned. */
  void closeOutputs() {}

  /** Whether there is input that waits for {@link #openStdin}. */
  boolean holdsInput() {
    return false;
  }

  /** On the loop: the child runs, and this is not closing. */
  abstract void noteStart(Launch launch);

  /** Whether {@link #noteStart} is worth waking the loop for. Any thread may ask. */
  boolean needsNewsOfStart() {
    return true;
  }

  /** Starts the child, and suspends until the {@link #outcome}. See {@link Child#run}. */
  final void launch(boolean hasInput, boolean exitMayWait) throws IOException {
    engine.addCloseHook(closeHook); // Before those of the outputs, which would break the pipes.
    try {
      openOutputs();
      Workers.POOL.execute(() -> child.run(command, hasInput, exitMayWait));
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

  final ChildInput openStdin(Launch launch) {
    stdin =
        new ChildInput(
            engine, launch, !hasInputPipe, toString(), child.waiters, this::release, this::close);
    return stdin;
  }

  final ChildInput stdin() {
    return requireNonNull(stdin);
  }

  final ProcessHandle handle() {
    return requireNonNull(handle);
  }

  /** See {@link Subprocess#close}. */
  @Override
  public final void close() {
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
    child.disown(stdin != null ? stdin.abandon() : holdsInput());
    closeOutputs();
  }

  private void end(long graceNanos) {
    Runnable finishSoon = () -> tell(this::finishClosing);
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

  final void noteExit(@Nullable Integer status) {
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
  final void release() {
    if (!closing
        && exited.isDone()
        && child.outputsAreClosed()
        && stdin != null
        && stdin.isSettled()) {
      engine.removeCloseHook(closeHook);
    }
  }

  @Override
  public final String toString() {
    ProcessHandle known = handle;
    return known == null ? program : program + " (pid " + known.pid() + ")";
  }

  /** From any thread. */
  final void tell(InternalCallback news) {
    engine.enqueueThreadsafe(news);
  }

  @Override
  public final void failed(Throwable error) {
    tell(() -> outcome.complete(error));
  }

  @Override
  public final void started(Launch launch) {
    handle = launch.process().toHandle();
    if (needsNewsOfStart()) {
      tell(
          () -> {
            if (!closing) {
              noteStart(launch);
              running.take();
            }
          });
    }
  }

  /** Shutdown hooks run side by side, so another may be stopping a loop that still runs. */
  @Override
  public final long nanosForOwner() {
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
