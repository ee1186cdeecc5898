package io.dueloop.process;

import io.dueloop.internal.signal.ForcedExit;
import io.dueloop.internal.signal.ProcessSignal;
import io.dueloop.internal.thread.Workers;
import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.SharedThreads;
import java.io.InputStream;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The blocking side of a {@link ChildOwner}: starting it, waiting for it and ending it. It knows no
 * loop, and its times are real, as the child's own are. Any thread may use it.
 */
final class Child {
  /** Less than a closing loop's default grace, so that a task's clean-up fits into that. */
  static final long GRACE_NANOS = 2_000 * Nanos.MILLI;

  /** For a start that is stuck, as on a named pipe, and for a process that no signal ends. */
  private static final long PATIENCE_NANOS = 5_000 * Nanos.MILLI;

  /** Once the processes have ended, so do the pumps, unless a stranger holds a pipe. */
  private static final long PUMP_NANOS = 250 * Nanos.MILLI;

  private static final long LONGEST_PAUSE_NANOS = 20 * Nanos.MILLI;

  /** How often the table of all processes is read while they end. */
  private static final long SEARCH_NANOS = 100 * Nanos.MILLI;

  /** The thread of {@link #run} tells it of a failure or of the start, and then of any exit. */
  interface Listener {
    void failed(Throwable error);

    void started(Launch launch);

    void exited(int status);

    /** On a pump's thread. */
    void outputClosed();

    /** On another thread, as the JVM exits: how long the owner gets to close the child itself. */
    long nanosForOwner();
  }

  private record Running(Launch launch, ProcessTree tree) {}

  /** How many calls wait for the child: for its exit, its input or either output. */
  final AtomicInteger waiters = new AtomicInteger();

  final ChildOutput stdout;
  final ChildOutput stderr;
  private final UnreadInput unreadInput = new UnreadInput();
  private final Listener listener;
  private final Runnable kill = this::kill;
  private final Runnable atJvmExit = this::endAtJvmExit;

  /** Counts {@link #run}, and each {@link #end} that is under way. */
  private int guards;

  private volatile @Nullable Running running;
  private volatile boolean startIsOver;
  private volatile boolean unwanted;
  private volatile boolean givenUp;
  private volatile boolean stdinClosed;
  private volatile boolean inputIsCut;
  private volatile boolean endsOrphans;

  Child(String program, Listener listener) {
    this.listener = listener;
    stdout = new ChildOutput("stdout", program, waiters);
    stderr = new ChildOutput("stderr", program, waiters);
  }

  /**
   * Starts the child, unless it is unwanted by now, and blocks until it has exited.
   *
   * @param hasInput false to end its stdin at once
   * @param exitMayWait whether the exit need not be told before stdout has ended
   */
  void run(ProcessBuilder command, boolean hasInput, boolean exitMayWait) {
    guard();
    try {
      Launch launch = start(command, hasInput);
      if (launch != null) {
        pump(launch, exitMayWait);
        SharedThreads.retryWhileHeapIsFull(() -> listener.exited(waitFor(launch.process())));
      }
    } finally {
      unguard();
    }
  }

  private @Nullable Launch start(ProcessBuilder command, boolean hasInput) {
    Launch launch;
    StartLimit.enter();
    try {
      if (unwanted) {
        throw new CancellationException();
      }
      if (!OwnPipe.IS_POSSIBLE) { // The pumps must get to the JDK's pipes before its reaper does.
        stdout.startPump(listener::outputClosed);
        stderr.startPump(listener::outputClosed);
      }
      launch = Launch.of(command, hasInput);
    } catch (Throwable error) {
      neverStarted();
      listener.failed(error);
      return null;
    } finally {
      StartLimit.leave();
    }
    stdout.connect(launch.stdout(), launch.closesAtOnce());
    stderr.connect(launch.stderr(), launch.closesAtOnce());
    running = new Running(launch, new ProcessTree(launch));
    startIsOver = true;
    if (givenUp) {
      end(0);
    }
    return launch;
  }

  /** Tells of the start once each output has a thread. That of stdout may be the present one. */
  private void pump(Launch launch, boolean exitMayWait) {
    boolean pumpsHere = exitMayWait && launch.closesAtOnce();
    try {
      if (OwnPipe.IS_POSSIBLE) {
        stderr.startPump(listener::outputClosed);
        if (!pumpsHere) {
          stdout.startPump(listener::outputClosed);
        }
      }
    } catch (OutOfMemoryError noThread) {
      listener.failed(noThread); // Its owner closes it.
      return;
    }
    listener.started(launch);
    if (pumpsHere) {
      stdout.runPump(listener::outputClosed);
    }
  }

  /** While processes may be running, the JVM does not exit without ending them. */
  private synchronized void guard() {
    if (guards++ == 0) {
      ForcedExit.addCleanUp(kill);
      JvmExit.add(atJvmExit);
    }
  }

  private synchronized void unguard() {
    if (--guards == 0) {
      ForcedExit.removeCleanUp(kill);
      JvmExit.remove(atJvmExit);
    }
  }

  private synchronized boolean isGuarded() {
    return guards > 0;
  }

  private void kill() {
    Running now = running;
    if (now != null) {
      now.tree.signal(true);
    }
  }

  private void endAtJvmExit() {
    long limitNanos = listener.nanosForOwner();
    if (waitUntil(() -> !isGuarded(), limitNanos)) {
      return;
    }
    if (unwanted && waitUntil(() -> !isGuarded(), 2 * GRACE_NANOS)) {
      return; // A second SIGTERM would have cut its clean-up short.
    }
    disown(true);
    end(GRACE_NANOS);
  }

  /** Lets the pumps go. */
  void neverStarted() {
    stdout.connect(InputStream.nullInputStream(), true);
    stderr.connect(InputStream.nullInputStream(), true);
    startIsOver = true;
  }

  /** {@link Process#onExit} can wait behind the reaper, and so behind a read of the output. */
  private static int waitFor(Process process) {
    while (true) {
      try {
        return process.waitFor();
      } catch (InterruptedException e) {
        // The thread is ours, and the status is still needed.
      }
    }
  }

  /**
   * The first step of ending it, before the pumps are stopped. It does not block.
   *
   * @param inputIsCut whether bytes for its stdin are dropped
   */
  void disown(boolean inputIsCut) {
    this.inputIsCut |= inputIsCut;
    if (status() == null || interruptGraceLeft() > 0) {
      includeOrphans();
    }
    unwanted = true;
    stdout.disown();
    stderr.disown();
  }

  /**
   * Has {@link #end} also end the orphans that hold an output. Otherwise, what a child left behind
   * when it exited by itself is taken to be meant to stay.
   */
  void includeOrphans() {
    endsOrphans = true;
  }

  /** The exit status, or null if the child runs or never did. It does not block. */
  @Nullable Integer status() {
    Running now = running;
    Process process = now == null ? null : now.launch.process();
    return process == null || process.isAlive() ? null : process.exitValue();
  }

  /** A terminal sends Ctrl-C to the child as well, which may then be cleaning up already. */
  private static long interruptGraceLeft() {
    return GRACE_NANOS - ProcessSignal.nanosSinceInterrupt();
  }

  /** Ends the child and its descendants, and closes the pipes. With no grace, it uses force. */
  void end(long graceNanos) {
    if (!waitUntil(() -> startIsOver, graceNanos)) {
      givenUp = true; // Whichever of the two threads comes second sees the other's mark.
      waitUntil(() -> startIsOver, graceNanos > 0 ? 0 : GRACE_NANOS);
    }
    Running now = running;
    if (now == null) {
      return;
    }
    if (!outputsAreAtEnd() || !now.tree.hasEnded()) {
      guard();
      try {
        endProcesses(now, graceNanos);
      } finally {
        unguard();
      }
    }
    closeStdin(now.launch);
    stdout.abandon();
    stderr.abandon();
    if (!waitUntil(() -> stdinClosed && outputsAreClosed(), PUMP_NANOS)) {
      stdout.closePipe();
      stderr.closePipe();
    }
  }

  /** Whether it has exited and its outputs have ended, so that {@link #end} would not block. */
  boolean isOver() {
    Running now = running;
    return now != null && now.launch.closesAtOnce() && status() != null && outputsAreAtEnd();
  }

  private boolean outputsAreAtEnd() {
    return stdout.isAtEnd() && stderr.isAtEnd();
  }

  /** What was still in its stdin when it was signalled, unless it has succeeded all the same. */
  int unreadInput() {
    return Objects.equals(status(), 0) ? 0 : unreadInput.count();
  }

  boolean outputsAreClosed() {
    return stdout.isPipeClosed() && stderr.isPipeClosed();
  }

  private void endProcesses(Running now, long graceNanos) {
    ProcessTree tree = now.tree;
    findOrphans(tree);
    if (interruptGraceLeft() > 0) {
      awaitEnd(tree, interruptGraceLeft(), tree::findDescendants);
    }
    if (status() == null) {
      unreadInput.hold(now.launch);
    }
    if (graceNanos > 0) {
      tree.signal(false);
      if (!inputIsCut) { // Input that was cut short would look complete.
        closeStdin(now.launch);
      }
      // Those that appear meanwhile get no SIGTERM, since they may be doing the clean-up.
      if (awaitEnd(tree, graceNanos, tree::findDescendants)) {
        return;
      }
    }
    tree.signal(true);
    if (!awaitEnd(tree, PATIENCE_NANOS, () -> tree.signal(true))) {
      Log.warning(
          "Process "
              + now.launch.process().pid()
              + " or a descendant still runs, although it was killed. It may belong to another user.");
    }
  }

  /**
   * Returns whether all have ended in time. It runs {@code search} now and then until they have.
   */
  private boolean awaitEnd(ProcessTree tree, long limitNanos, Runnable search) {
    long started = System.nanoTime();
    for (long left = limitNanos; left > 0; left = limitNanos - (System.nanoTime() - started)) {
      if (waitUntil(tree::hasEnded, Math.min(left, SEARCH_NANOS))) {
        findOrphans(tree);
        if (tree.hasEnded()) {
          return true;
        }
      }
      search.run();
    }
    return false;
  }

  private void findOrphans(ProcessTree tree) {
    if (endsOrphans && !outputsAreAtEnd()) {
      tree.findOrphans();
    }
  }

  /** A pipe of the JDK's is closed on another thread, since that waits for a blocked write. */
  private void closeStdin(Launch launch) {
    Runnable close =
        () -> {
          Launch.close(launch.stdin());
          unreadInput.release();
          stdinClosed = true;
        };
    try {
      if (launch.closesAtOnce()) {
        close.run();
      } else if (!stdinClosed) {
        Workers.POOL.execute(close);
      }
    } catch (OutOfMemoryError noThread) {
      // The JDK closes it once the child has exited.
    }
  }

  /** It polls, since there is no way to wait for a process that is not our own child. */
  private static boolean waitUntil(BooleanSupplier condition, long limitNanos) {
    long started = System.nanoTime();
    for (long pause = 50 * Nanos.MICRO;
        !condition.getAsBoolean();
        pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
      if (System.nanoTime() - started >= limitNanos) {
        return false;
      }
      LockSupport.parkNanos(pause);
    }
    return true;
  }
}
