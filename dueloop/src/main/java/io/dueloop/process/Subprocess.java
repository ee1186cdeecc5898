package io.dueloop.process;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.net.AsyncInput;
import io.dueloop.net.AsyncOutput;
import io.dueloop.task.Awaitable;
import java.io.IOException;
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

  /** What a child left when it ended. Any thread may use it. Its arrays are not copied. */
  public sealed interface Result permits CapturedRun.Captured {
    /** The exit status, as for {@link Subprocess#waitFor}. */
    int status();

    /** All that it wrote to stdout; empty if that was redirected. */
    byte[] stdout();

    /** All that it wrote to stderr; empty if that was redirected, or merged into stdout. */
    byte[] stderr();
  }

  private final Streams owner;

  private Subprocess(Streams owner) {
    this.owner = owner;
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
    Streams owner = new Streams(command);
    try {
      owner.launch(/* hasInput= */ true, /* exitMayWait= */ false);
      return new Subprocess(owner);
    } catch (Throwable error) {
      try (owner) {
        throw error;
      }
    }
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
    try (CapturedRun run = new CapturedRun(command, input, outputLimit)) {
      return run.toEnd();
    }
  }

  /**
   * The child's input. Close it, or call {@code shutdownOutput}, for a child that reads to the end.
   * Once the child has stopped reading, a later write or {@code flush} throws. If stdin is
   * redirected, every write does. If written bytes are dropped and no call has thrown to say so,
   * the loop's exception handler is told.
   */
  public AsyncOutput stdin() {
    return owner.stdin();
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
    owner.child.stdout.markAskedFor();
    return requireNonNull(owner.stdout);
  }

  /** As {@link #stdout}, for its errors. It is also empty if they are merged into stdout. */
  public AsyncInput stderr() {
    owner.child.stderr.markAskedFor();
    return requireNonNull(owner.stderr);
  }

  /**
   * Suspends until the child has exited, whoever still holds its pipes, and returns its status. On
   * Unix, a signal gives 128 plus its number. Cancelling this leaves the child running.
   *
   * @throws IllegalStateException outside a task
   */
  public int waitFor() {
    Awaits.checkTask(owner.engine, "waitFor");
    owner.child.waiters.incrementAndGet();
    try {
      Awaits.awaitUnchecked(owner.exited.shield());
    } finally {
      owner.child.waiters.decrementAndGet();
    }
    return owner.exited.resultNow();
  }

  /** The status, once the child has exited. It never fails. Cancelling it ends nothing. */
  public Awaitable<Integer> exited() {
    // For good, since there is no telling who awaits the result.
    owner.child.waiters.incrementAndGet();
    return owner.exited.shield();
  }

  /**
   * The child's id, and the way to signal it alone: the handle's {@code destroy} leaves the streams
   * open. Any thread may call this, and use the handle.
   */
  public ProcessHandle handle() {
    return owner.handle();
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
    owner.close();
  }

  /** The program's name and the child's id, for logs. */
  @Override
  public String toString() {
    return owner.toString();
  }

  /** The owner of a child whose streams are the user's. */
  private static final class Streams extends ChildOwner {
    private @Nullable AsyncInput stdout;
    private @Nullable AsyncInput stderr;

    Streams(ProcessBuilder command) {
      super(command);
    }

    @Override
    void openOutputs() {
      stdout = AsyncInput.from(child.stdout);
      stderr = AsyncInput.from(child.stderr);
    }

    @Override
    void closeOutputs() {
      if (stdout != null) {
        stdout.close();
      }
      if (stderr != null) {
        stderr.close();
      }
    }

    @Override
    void noteStart(Launch launch) {
      openStdin(launch);
      outcome.complete(null);
    }

    @Override
    public void exited(int status) {
      tell(() -> noteExit(status));
    }

    /** Unless this is the last event, the other output or the exit will do the same. */
    @Override
    public void outputClosed() {
      if (child.outputsAreClosed() && child.status() != null) {
        tell(this::release);
      }
    }
  }
}
