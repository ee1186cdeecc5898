package io.dueloop.task;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.CurrentHost;
import io.dueloop.internal.Host;
import io.dueloop.internal.Jdk;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A task on a virtual thread whose scheduler is this object, so that a step is a plain call on the
 * loop's thread.
 *
 * <p>It suspends with {@link Thread#yield}, not by parking: a pinned thread would park the loop's
 * thread for good, whereas its yield returns at once. If the task makes a blocking call, it leaves
 * its carrier without having suspended. It keeps the baton, and the loop's thread waits for it.
 */
final class CarriedStrand extends Strand implements Executor, CurrentHost.Slot {

  private @Nullable Runnable continuation;
  private @Nullable Host host;
  private boolean suspending;

  CarriedStrand(Fiber<?> fiber) {
    super(fiber);
    thread = Jdk.newCarriedThread(this, this);
  }

  /** The JDK calls this, from any thread, when a thread with this scheduler can go on. */
  @Override
  public void execute(Runnable resumable) {
    if (continuation == null) {
      continuation = resumable;
    }
    if (resumable == continuation) {
      give();
    } else {
      // A virtual thread that was started inside the task inherited its scheduler.
      Jdk.defaultScheduler().execute(resumable);
    }
  }

  @Override
  void step() {
    Tasks tasks = fiber.tasks();
    suspending = false;
    try {
      if (fiber.beginStep() && (continuation != null || startThread())) {
        do {
          take();
          tasks.carrier.mount(requireNonNull(continuation));
        } while (!suspending && thread.isAlive());
      }
    } finally {
      tasks.takeBatonBack();
    }
    if (suspending) {
      fiber.suspended();
    }
  }

  @Override
  public void run() {
    fiber.runBody();
  }

  @Override
  @SuppressWarnings("ThreadPriorityCheck")
  boolean suspend() {
    suspending = true;
    try {
      Thread.yield();
      return !suspending; // The next step has cleared it, if there was a suspension at all.
    } finally {
      suspending = false;
    }
  }

  @Override
  public boolean isFor(Thread candidate) {
    return candidate == thread;
  }

  @Override
  public @Nullable Host host() {
    return host;
  }

  @Override
  public void setHost(@Nullable Host host) {
    this.host = host;
  }
}
