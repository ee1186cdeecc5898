package io.dueloop.sync;

import io.dueloop.EventLoop;
import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.WaitQueue;
import io.dueloop.task.Async;
import io.dueloop.task.CancelledError;
import io.dueloop.task.ReturnWhen;
import io.dueloop.task.Task;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * The stream of {@link AsyncStream#generate}. The body has a task of its own, so a time-out or a
 * group that is open around an emit cancels the body, never the reader.
 *
 * <p>An emitter queues its item and sleeps until a reader finds the queue empty. So the queue holds
 * an item for each emitting task, and the item of a cancelled reader simply stays there.
 */
final class GeneratorStream<T> implements AsyncStream<T> {
  private final LoopBinding binding = new LoopBinding();
  private final Generator<T> body;
  private final Queue<T> items = new ArrayDeque<>(1);
  private final StreamReaders readers = new StreamReaders();
  private final WaitQueue emitters = new WaitQueue();

  /** Runs the body. Null until the first read. */
  private @Nullable Task<?> producer;

  /** Whether a reader or a closer has been told how the body ended. */
  private boolean outcomeTaken;

  /** Whether the body ended without throwing. */
  private boolean returned;

  private boolean closed;

  GeneratorStream(Generator<T> body) {
    this.body = body;
  }

  @Override
  public @Nullable T next() throws Exception {
    checkMayWait("next");
    readers.awaitUntil(this::readyOrAsk);
    T item = items.poll();
    if (item == null && !closed && producer != null && takeOutcome()) {
      producer.await();
    }
    return item;
  }

  private boolean readyOrAsk() {
    if (closed || !items.isEmpty() || hasEnded()) {
      return true;
    }
    if (producer == null) {
      producer = Async.spawn("generator", this::produce);
      producer.onDone(this::wakeEverybody);
    }
    emitters.wakeAll();
    return false;
  }

  private void produce() throws Exception {
    body.run(this::emit);
    returned = true;
  }

  private void emit(T item) {
    Require.given(item, "item");
    binding.checkTask("emit");
    if (!closed) {
      if (hasEnded()) {
        throw new IllegalStateException(
            "emit was called after its generator had ended. Spawn the tasks that emit in a"
                + " TaskGroup, so that the generator waits for them.");
      }
      items.add(item);
      readers.wakeOne();
      emitters.enqueue().await();
    }
    if (closed) {
      throw awaitCancellation();
    }
  }

  /**
   * A child that emits to a closed stream waits for its group to cancel it. If it began to unwind
   * sooner, that cancellation would cut its clean-up short.
   */
  private CancelledError awaitCancellation() {
    Task<?> emitter = Task.current();
    while (emitter != producer && emitter.cancelling() == 0 && !hasEnded()) {
      emitters.enqueue().await();
    }
    return new CancelledError();
  }

  @Override
  public void close() {
    binding.check("close");
    Task<?> task = producer;
    boolean running = task != null && !task.isDone();
    if (running) {
      checkMayWait("close");
    }
    if (!closed) {
      closed = true;
      items.clear();
      if (task != null && running && !isCancelledByLoop(task)) {
        task.cancel();
      }
      wakeEverybody();
    }
    if (task == null) {
      return;
    }
    if (running) {
      Async.uncancellable(() -> Async.waitUntil(ReturnWhen.ALL_COMPLETED, List.of(task)));
    }
    if (takeOutcome() && !returned && !task.isCancelled()) {
      throwUnchecked(task.exceptionNow());
    }
  }

  /** A closing loop cancels the body itself, and a second request would cut its clean-up short. */
  private static boolean isCancelledByLoop(Task<?> task) {
    return task.cancelling() > 0 && LoopAccess.of(EventLoop.current()).isClosing();
  }

  private static void throwUnchecked(Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    throw failure instanceof RuntimeException unchecked
        ? unchecked
        : new CompletionException(failure);
  }

  private void checkMayWait(String method) {
    binding.checkTask(method);
    if (Task.current() == producer) {
      throw new IllegalStateException(
          "A generator called "
              + method
              + " on its own stream, which would wait for itself. To end the stream, return.");
    }
  }

  private boolean hasEnded() {
    return producer != null && producer.isDone();
  }

  private boolean takeOutcome() {
    boolean first = !outcomeTaken;
    outcomeTaken = true;
    return first;
  }

  private void wakeEverybody() {
    readers.wakeOne();
    emitters.wakeAll();
  }
}
