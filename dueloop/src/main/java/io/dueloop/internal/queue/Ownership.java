package io.dueloop.internal.queue;

import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.ThreadNames;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Which thread may touch a loop's state. The <em>owner</em> is the thread that built the loop or
 * last ran it. During a run, the <em>holder</em> of the baton is the thread whose turn it is.
 */
public final class Ownership {
  private final String loopName;
  private final Supplier<String> callerName;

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

  /** The latest loan that has not ended. */
  private volatile @Nullable Loan loan;

  /** {@code callerName} describes the calling task or thread, for messages. */
  public Ownership(String loopName, Supplier<String> callerName) {
    this.loopName = loopName;
    this.callerName = callerName;
  }

  public boolean inLoop() {
    Thread caller = Thread.currentThread();
    return caller == runner || caller == borrower || regainsTurn(caller);
  }

  /** It looks again, since a loan may have ended just after the first look. */
  private boolean regainsTurn(Thread caller) {
    return awaitTurn(true) || caller == runner || caller == borrower;
  }

  /**
   * Takes the baton from {@code blocked}, runs {@code work} as the loop's thread would, and gives
   * the baton back. It does nothing if {@code blocked} is not the holder.
   *
   * @param deadlockCheck is run now and then by {@code blocked} while it waits, and may throw
   */
  public void borrowFrom(Thread blocked, Runnable work, Runnable deadlockCheck) {
    Loan taken;
    synchronized (this) {
      if (holder() != blocked) {
        return;
      }
      taken = new Loan(runner, borrower, loan, deadlockCheck);
      loan = taken;
      setRunner(Thread.currentThread());
    }
    try {
      work.run();
    } finally {
      synchronized (this) {
        runner = taken.runner;
        borrower = taken.borrower;
        loan = taken.outer;
      }
      taken.end();
    }
  }

  /**
   * If the baton was borrowed from the caller, waits until it is back, and returns true.
   *
   * @param mayHoldLock whether the caller is inside users' code, and so may be told of a deadlock
   */
  public boolean awaitTurn(boolean mayHoldLock) {
    return loan != null && awaitLoan(mayHoldLock);
  }

  private boolean awaitLoan(boolean mayHoldLock) {
    Loan own = loanFromCaller();
    while (own != null && !own.awaitBriefly()) {
      if (mayHoldLock) {
        own.deadlockCheck.run();
      }
    }
    return own != null;
  }

  /** As {@link #awaitTurn}, but it soon gives up. */
  public void awaitTurnBriefly() {
    Loan own = loanFromCaller();
    if (own != null) {
      own.awaitBriefly();
    }
  }

  private @Nullable Loan loanFromCaller() {
    Thread caller = Thread.currentThread();
    Loan each = loan;
    while (each != null && each.runner != caller && each.borrower != caller) {
      each = each.outer;
    }
    return each;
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
              + " was called from "
              + callerName.get()
              + ", but loop "
              + Log.quote(loopName)
              + " belongs to "
              + ThreadNames.describe(owner)
              + ". From another thread or loop, use loop.execute(...) or loop.callSoonThreadsafe(...).");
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
