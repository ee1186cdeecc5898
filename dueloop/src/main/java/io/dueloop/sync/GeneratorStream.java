package io.dueloop.sync;

import io.dueloop.EventLoop;
import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.WaitQueue;
import io.dueloop.task.Async;
import io.dueloop.task.CancelledError;
import io.dueloop.task.ReturnWhen;
import io.dueloop.task.Task;
import java.lang.ref.Reference;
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
  /** The generators that the current task runs in, or descends from. */
  private static final InheritableThreadLocal<@Nullable Lineage> LINEAGE =
      new InheritableThreadLocal<>();

  /** Stands for one generator, whose task descends from that of {@link #outer} while it runs. */
  private static final class Lineage {
    @Nullable Lineage outer;
  }

  private final Lineage lineage = new Lineage();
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

  /** The producer's loop, for the thread that finds the stream dropped. */
  private volatile @Nullable Engine loop;

  private GeneratorStream(Generator<T> body) {
    this.body = body;
  }

  static <T> AsyncStream<T> of(Generator<T> body) {
    return new Front<>(new GeneratorStream<>(body));
  }

  /** What the program holds. Unlike the stream behind it, the producer does not keep it alive. */
  private static final class Front<T> implements AsyncStream<T> {
    private final GeneratorStream<T> stream;
    private boolean watched;

    Front(GeneratorStream<T> stream) {
      this.stream = stream;
    }

    @Override
    public @Nullable T next() throws Exception {
      if (!watched) {
        watched = DroppedStreams.watch(this, stream, GeneratorStream::dropped);
      }
      try {
        return stream.next();
      } finally {
        Reference.reachabilityFence(this);
      }
    }

    @Override
    public void close() {
      stream.close();
    }
  }

  /** From any thread. A failure of the clean-up is then one that nobody has awaited. */
  private void dropped() {
    Engine owner = loop;
    if (owner != null) {
      owner.enqueueThreadsafe(this::stop);
    }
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
      loop = Engine.of(EventLoop.current());
      producer.onDone(InternalCallback.of(this::wakeEverybody));
    }
    emitters.wakeAll();
    return false;
  }

  private void produce() throws Exception {
    lineage.outer = LINEAGE.get();
    LINEAGE.set(lineage);
    try {
      body.run(this::emit);
      returned = true;
    } finally {
      lineage.outer = null;
      loop = null;
    }
  }

  private boolean callerDescendsFromProducer() {
    Lineage ancestor = LINEAGE.get();
    if (ancestor == null) {
      LINEAGE.remove(); // Or every task that the caller spawns would get a copy of the entry.
    }
    while (ancestor != null && ancestor != lineage) {
      ancestor = ancestor.outer;
    }
    return ancestor != null;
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
    stop();
    if (task == null || (running && callerDescendsFromProducer())) {
      return;
    }
    if (running) {
      Async.uncancellable(() -> Async.waitUntil(ReturnWhen.ALL_COMPLETED, List.of(task)));
    }
    if (takeOutcome() && !returned && !task.isCancelled()) {
      throwUnchecked(task.exceptionNow());
    }
  }

  private void stop() {
    if (!closed) {
      closed = true;
      items.clear();
      if (producer != null && !producer.isDone() && !isCancelledByLoop(producer)) {
        producer.cancel();
      }
      wakeEverybody();
    }
  }

  /** A closing loop cancels the body itself, and a second request would cut its clean-up short. */
  private static boolean isCancelledByLoop(Task<?> task) {
    return task.cancelling() > 0 && Engine.of(EventLoop.current()).isClosing();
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
