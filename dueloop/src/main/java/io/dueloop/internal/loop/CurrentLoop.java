package io.dueloop.internal.loop;
import io.dueloop.internal.util.Jdk;

import io.dueloop.internal.util.ThreadNames;
import org.jspecify.annotations.Nullable;

/** Which loop each thread runs, or is a task of. */
public final class CurrentLoop {
  private static final ThreadLocal<@Nullable LoopAccess> CURRENT = new ThreadLocal<>();

  /** A carried task's scheduler keeps its loop, since a thread local would take 136 bytes. */
  public interface Slot {
    /** A thread that a task starts inherits the scheduler, but is no task. */
    boolean isFor(Thread thread);

    @Nullable LoopAccess access();

    void setAccess(@Nullable LoopAccess access);
  }

  private CurrentLoop() {}

  public static @Nullable LoopAccess get() {
    Slot slot = slot();
    return slot != null ? slot.access() : CURRENT.get();
  }

  public static void set(@Nullable LoopAccess access) {
    Slot slot = slot();
    if (slot != null) {
      slot.setAccess(access);
    } else {
      CURRENT.set(access);
    }
  }

  /** For messages: the calling task and its loop, or else the calling thread. */
  public static String describeCaller() {
    LoopAccess access = get();
    String thread = ThreadNames.describe(Thread.currentThread());
    if (access == null) {
      return thread;
    }
    TaskLifecycle tasks = access.taskLifecycle();
    String task = tasks == null ? null : tasks.describeRunning();
    return (task != null ? task : thread) + " of " + access.loop();
  }

  private static @Nullable Slot slot() {
    Thread thread = Thread.currentThread();
    return Jdk.schedulerOf(thread) instanceof Slot slot && slot.isFor(thread) ? slot : null;
  }
}
