package io.dueloop.internal;

import org.jspecify.annotations.Nullable;

/** Which loop each thread runs, or is a task of. */
public final class CurrentHost {
  private static final ThreadLocal<@Nullable Host> CURRENT = new ThreadLocal<>();

  /** A carried task's scheduler keeps its host, since a thread local would take 136 bytes. */
  public interface Slot {
    /** A thread that a task starts inherits the scheduler, but is no task. */
    boolean isFor(Thread thread);

    @Nullable Host host();

    void setHost(@Nullable Host host);
  }

  private CurrentHost() {}

  public static @Nullable Host get() {
    Slot slot = slot();
    return slot != null ? slot.host() : CURRENT.get();
  }

  public static void set(@Nullable Host host) {
    Slot slot = slot();
    if (slot != null) {
      slot.setHost(host);
    } else {
      CURRENT.set(host);
    }
  }

  private static @Nullable Slot slot() {
    Thread thread = Thread.currentThread();
    return Jdk.schedulerOf(thread) instanceof Slot slot && slot.isFor(thread) ? slot : null;
  }
}
