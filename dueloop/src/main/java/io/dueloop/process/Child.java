package io.dueloop.process;

import io.dueloop.internal.signal.ForcedExit;
import io.dueloop.internal.thread.Workers;
import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Nanos;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The blocking side of a {@link Subprocess}: starting it, waiting for it and ending it. It knows no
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

  /** Told on the thread of {@link #run}: either of a failure, or of the start and then the exit. */
  interface Listener {
    void failed(Throwable error);

    void started(Process process);

    void exited(int status);
  }

  private record Running(Process process, ProcessTree tree) {}

  final ChildOutput stdout = new ChildOutput();
  final ChildOutput stderr = new ChildOutput();
  private volatile @Nullable Running running;
  private volatile boolean startIsOver;
  private volatile boolean unwanted;
  private volatile boolean givenUp;
  private volatile boolean stdinClosed;

  /** Starts the child, unless it is unwanted by now, and blocks until it has exited. */
  void run(ProcessBuilder command, Listener listener) {
    Process process;
    try {
      if (unwanted) {
        throw new CancellationException();
      }
      stdout.startPump();
      stderr.startPump();
      process = command.start();
    } catch (Throwable error) {
      neverStarted();
      listener.failed(error);
      return;
    }
    stdout.connect(process.getInputStream());
    stderr.connect(process.getErrorStream());
    ProcessTree tree = new ProcessTree(process);
    Runnable kill = () -> tree.signal(true);
    ForcedExit.addCleanUp(kill);
    running = new Running(process, tree);
    startIsOver = true;
    if (givenUp) {
      end(0);
    }
    listener.started(process);
    int status = waitFor(process);
    ForcedExit.removeCleanUp(kill);
    listener.exited(status);
  }

  /** Lets the pumps go. */
  void neverStarted() {
    stdout.connect(InputStream.nullInputStream());
    stderr.connect(InputStream.nullInputStream());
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

  /** The first step of ending it, before the pumps are stopped. It does not block. */
  void disown() {
    unwanted = true;
    stdout.setDiscarding(true);
    stderr.setDiscarding(true);
  }

  /** The exit status, or null if the child runs or never did. It does not block. */
  @Nullable Integer status() {
    Running now = running;
    return now == null || now.process.isAlive() ? null : now.process.exitValue();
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
    now.tree.signal(graceNanos == 0);
    closeStdin(now.process); // Only now, or input that was cut short would look complete.
    if (graceNanos > 0 && !waitUntil(now.tree::hasEnded, graceNanos)) {
      now.tree.signal(true);
    }
    if (!waitUntil(now.tree::hasEnded, PATIENCE_NANOS)) {
      Log.warning(
          "Process "
              + now.process.pid()
              + " or a descendant still runs, although it was killed. It may belong to another user.");
    }
    stdout.setDiscarding(false);
    stderr.setDiscarding(false);
    if (!waitUntil(
        () -> stdinClosed && stdout.isPipeClosed() && stderr.isPipeClosed(), PUMP_NANOS)) {
      stdout.closePipe();
      stderr.closePipe();
    }
  }

  /** On another thread, since it waits for a write that is blocked. */
  private void closeStdin(Process process) {
    try {
      Workers.POOL.execute(
          () -> {
            try {
              process.getOutputStream().close();
            } catch (IOException e) {
              // The last bytes were not wanted, and the descriptor is released all the same.
            }
            stdinClosed = true;
          });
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
