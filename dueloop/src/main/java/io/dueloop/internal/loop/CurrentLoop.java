package io.dueloop.internal.loop;

import io.dueloop.internal.util.Jdk;
import io.dueloop.internal.util.ThreadNames;
import org.jspecify.annotations.Nullable;

/** Which loop each thread runs, or is a task of. */
public final class CurrentLoop {
  private static final ThreadLocal<@Nullable Engine> CURRENT = new ThreadLocal<>();

  /** A carried task's scheduler keeps its loop, since a thread local would take 136 bytes. */
  public interface Slot {
    /** A thread that a task starts inherits the scheduler, but is no task. */
    boolean isFor(Thread thread);

    @Nullable Engine engine();

    void setEngine(@Nullable Engine engine);
  }

  private CurrentLoop() {}

  public static @Nullable Engine get() {
    Slot slot = slot();
    return slot != null ? slot.engine() : CURRENT.get();
  }

  public static void set(@Nullable Engine engine) {
    Slot slot = slot();
    if (slot != null) {
      slot.setEngine(engine);
    } else {
      CURRENT.set(engine);
    }
  }

  /** For messages: the calling task and its loop, or else the calling thread. */
  public static String describeCaller() {
    Engine engine = get();
    String thread = ThreadNames.describe(Thread.currentThread());
    if (engine == null) {
      return thread;
    }
    TaskLifecycle tasks = engine.taskLifecycle();
    String task = tasks == null ? null : tasks.describeRunning();
    return (task != null ? task : thread) + " of " + engine.loop;
  }

  private static @Nullable Slot slot() {
    Thread thread = Thread.currentThread();
    return Jdk.schedulerOf(thread) instanceof Slot slot && slot.isFor(thread) ? slot : null;
  }
}
