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
   * The thread of the present run. Not volatile, because all that a thread asks is whether it is
   * the holder itself. It clears this field when its run ends, and asks nothing while a task has
   * the baton.
   */
  private @Nullable Thread runner;

  /**
   * The task's thread that has the baton, or null while the runner has it. Storing null costs the
   * garbage collector nothing, whereas storing the runner after each step would take a fence.
   */
  private @Nullable Thread borrower;

  public Ownership(String loopName) {
    this.loopName = loopName;
  }

  public boolean inLoop() {
    Thread caller = Thread.currentThread();
    return caller == runner || caller == borrower;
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
    Thread task = borrower;
    return task != null ? task : runner;
  }

  public void setOwner(@Nullable Thread thread) {
    owner = thread;
  }

  /** A run begins on this thread, or with null it ends. */
  public void setRunner(@Nullable Thread thread) {
    runner = thread;
    borrower = null;
  }

  /** To a task's thread, or with null back to the runner. */
  public void passBaton(@Nullable Thread thread) {
    borrower = thread;
  }
}
