package io.dueloop.internal.queue;

import io.dueloop.internal.util.Log;
import org.jspecify.annotations.Nullable;

/**
 * Which thread may touch a loop's state. The <em>owner</em> is the thread that built the loop or
 * last ran it. During a run, the <em>holder</em> of the baton is the thread whose turn it is.
 */
public final class Ownership {
  private final String loopName;

  /** Null once the loop is closed, when there is no state left to protect. */
  private volatile @Nullable Thread owner = Thread.currentThread();

  /**
   * Not volatile, because all that a thread asks is whether it is the holder itself. It overwrites
   * this field when it stops being that, so it cannot read itself here by mistake.
   */
  private @Nullable Thread holder;

  public Ownership(String loopName) {
    this.loopName = loopName;
  }

  public boolean inLoop() {
    return Thread.currentThread() == holder;
  }

  public void check(String method) {
    if (!inLoop()) {
      checkOwner(method);
    }
  }

  private void checkOwner(String method) {
    Thread caller = Thread.currentThread();
    Thread owner = this.owner;
    if (owner != null && owner != caller) {
      throw new IllegalStateException(
          method
              + " was called from thread "
              + Log.quote(caller.getName())
              + ", but loop "
              + Log.quote(loopName)
              + " belongs to thread "
              + Log.quote(owner.getName())
              + ". From another thread, use loop.execute(...) or loop.callSoonThreadsafe(...).");
    }
  }

  public @Nullable Thread owner() {
    return owner;
  }

  /** For the watchdog, which gets a recent answer. */
  public @Nullable Thread holder() {
    return holder;
  }

  public void setOwner(@Nullable Thread thread) {
    owner = thread;
  }

  public void passBaton(@Nullable Thread thread) {
    holder = thread;
  }
}
