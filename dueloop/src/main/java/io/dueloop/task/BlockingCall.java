package io.dueloop.task;

import io.dueloop.internal.thread.Offload;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileLockInterruptionException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The hidden promise of a task that is in {@link Async#toThread}. */
final class BlockingCall<T extends @Nullable Object> extends FutureState<T> {
  /** How a call ends that is interrupted, or whose socket the cancelled task closes under it. */
  private static final List<Class<? extends Throwable>> STOPPED =
      List.of(
          InterruptedException.class,
          InterruptedIOException.class,
          FileLockInterruptionException.class,
          ClosedChannelException.class,
          SocketException.class,
          CancellationException.class,
          CancelledError.class);

  /** Causes can form a cycle. */
  private static final int MOST_CAUSES = 32;

  private final Offload<T> work;

  /** Starts the call, or throws what the executor throws. */
  BlockingCall(LoopTasks tasks, Executor executor, Body<T, ?> blocking) {
    super(tasks);
    work = new Offload<>(tasks.access, blocking::call, this::complete, this::threw);
    work.start(executor);
  }

  private void threw(Throwable error) {
    if (error instanceof CancelledError || error instanceof Offload.Dropped) {
      endCancelled();
    } else {
      fail(error);
    }
  }

  @Override
  boolean requestCancel() {
    endCancelled();
    work.interrupt(this::threwLate);
    return true;
  }

  private void threwLate(Throwable error) {
    if (!comesOfStopping(error)) {
      tasks().access.report("A toThread call failed, and its task had been cancelled", error, null);
    }
  }

  private static boolean comesOfStopping(Throwable error) {
    return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
        .limit(MOST_CAUSES)
        .anyMatch(cause -> STOPPED.stream().anyMatch(type -> type.isInstance(cause)));
  }

  @Override
  String describe() {
    return "a call on another thread";
  }
}
