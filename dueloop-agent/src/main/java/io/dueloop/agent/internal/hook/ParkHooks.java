package io.dueloop.agent.internal.hook;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/** How a simulated thread waits: as any virtual thread does, but with the simulation's timers. */
public final class ParkHooks {
  private ParkHooks() {}

  public static @Nullable Object blocker(Thread mask) {
    return LockSupport.getBlocker(ThreadHooks.behind(mask).runner);
  }

  public static void unpark(Thread mask) {
    LockSupport.unpark(ThreadHooks.behind(mask).runner);
  }

  public static void unparkDirectly(Unsafe unsafe, Object thread) {
    if (thread instanceof Thread mask && Guards.isMask(mask)) {
      unpark(mask);
    } else {
      unsafe.unpark(thread);
    }
  }

  public static void parkDirectly(Unsafe unsafe, boolean isDeadline, long time) {
    if (Strand.current() == null) {
      unsafe.park(isDeadline, time);
    } else if (isDeadline) {
      LockSupport.parkUntil(time);
    } else if (time == 0) {
      LockSupport.park();
    } else {
      LockSupport.parkNanos(time);
    }
  }

  public static Future<?> schedule(Thread runner, Runnable timeOut, long delay, TimeUnit unit) {
    return requireNonNull(Strand.ofRunner(runner)).guest.schedule(timeOut, unit.toNanos(delay));
  }

  /** All hosts share the carrier that it would block, so nothing could ever wake it. */
  public static void parkingPinned() {
    Strand strand = Strand.current();
    if (strand != null && strand.outside == 0) {
      strand.guest.fail(
          "Thread '" + strand.visible.getName() + "' waits where it cannot be set aside",
          new UnsupportedOperationException(
              "A simulated thread cannot wait in a static initializer, or below a native method."
                  + " Move the wait into a method that is called later."));
      strand.doom();
      strand.dieIfDoomed();
    }
  }

  /**
   * One that awaits a condition leaves by its interrupt, which takes it out of the lock's queues.
   */
  public static void dieUnlessAwaiting() {
    Strand strand = Strand.current();
    if (strand != null
        && strand.isDying()
        && !(LockSupport.getBlocker(strand.runner) instanceof Condition)) {
      dieIfDoomed();
    }
  }

  public static void dieIfDoomed() {
    Strand strand = Strand.current();
    if (strand != null && strand.isDying() && !isRetakingLock(strand)) {
      strand.dieIfDoomed();
    }
  }

  /** On the way back from a condition, the JDK catches any error and tries again for good. */
  private static boolean isRetakingLock(Strand strand) {
    return LockSupport.getBlocker(strand.runner) instanceof AbstractOwnableSynchronizer
        && StackWalker.getInstance()
            .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("reacquire")));
  }
}
