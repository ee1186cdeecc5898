package io.dueloop.agent.internal.hook;

import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.Timer;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/**
 * Fails a run whose host gives work to a real thread, which would do it on the real machine, or to
 * a thread of a boot that is over, which would never do it.
 */
public final class HandOffs {
  private static final String WHAT = "Work for a real thread";
  private static final String CURE =
      "Make the thread or its executor in the host's own code, and not in the set-up or a static"
          + " field.";

  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final long WORKERS = UNSAFE.objectFieldOffset(ThreadPoolExecutor.class, "workers");
  private static final long WORKER_THREAD = field(ThreadPoolExecutor.class, "Worker", "thread");
  private static final long QUEUES = UNSAFE.objectFieldOffset(ForkJoinPool.class, "queues");
  private static final long QUEUE_OWNER = field(ForkJoinPool.class, "WorkQueue", "owner");
  private static final long TIMER_THREAD = UNSAFE.objectFieldOffset(Timer.class, "thread");

  private HandOffs() {}

  private static long field(Class<?> outer, String nested, String name) {
    try {
      return UNSAFE.objectFieldOffset(
          Class.forName(outer.getName() + "$" + nested, false, null), name);
    } catch (ClassNotFoundException changed) {
      throw new LinkageError("This JDK's executors are not as the agent knows them.", changed);
    }
  }

  private static boolean isReal(Thread thread) {
    return !Guards.isSimulated(thread) && thread.isAlive();
  }

  private static boolean isLeftOver(Thread thread) {
    Strand strand = Strand.ofMask(thread);
    strand = strand != null ? strand : Strand.ofRunner(thread);
    return strand != null
        && strand.guest.isOver()
        && strand.runner.isAlive()
        && !Guest.require().isOver();
  }

  private static void checkWorker(@Nullable Object holder, long field) {
    if (holder == null || !(UNSAFE.getReference(holder, field) instanceof Thread worker)) {
      return;
    }
    if (isReal(worker)) {
      Refusals.refuse(WHAT + ", '" + worker.getName() + "',", CURE);
    } else if (isLeftOver(worker)) {
      Refusals.refuse(
          "The executor of the thread '" + worker.getName() + "', whose boot is over,",
          "Make it anew in each boot. If a library keeps it in a static field, run the program"
              + " with sim.process, which gives each boot its own classes.");
    }
  }

  public static void toExecutor(ThreadPoolExecutor executor) {
    if (Guards.inside()) {
      try {
        Iterator<?> workers = ((Collection<?>) UNSAFE.getReference(executor, WORKERS)).iterator();
        checkWorker(workers.hasNext() ? workers.next() : null, WORKER_THREAD);
      } catch (ConcurrentModificationException byARealThread) {
        Refusals.refuse(WHAT, CURE);
      }
    }
  }

  public static void toPool(ForkJoinPool pool) {
    if (Guards.inside() && UNSAFE.getReference(pool, QUEUES) instanceof Object[] queues) {
      for (Object queue : queues) {
        checkWorker(queue, QUEUE_OWNER);
      }
    }
  }

  public static void toTimer(Timer timer) {
    if (Guards.inside()) {
      checkWorker(timer, TIMER_THREAD);
    }
  }

  /** It does not throw, which would leave the real thread's lock or queue broken. */
  public static void waking(@Nullable Thread thread) {
    Strand strand = Strand.current();
    if (strand != null
        && strand.outside == 0
        && thread != null
        && isReal(thread)
        && !isLeavingAMap()) {
      wakeNow(thread);
      Refusals.record(strand, WHAT + ", '" + thread.getName() + "',", CURE);
    }
  }

  /** A report loads classes and links lambdas, for which it may need a lock of that thread's. */
  private static void wakeNow(Thread thread) {
    Preemption.goOutside();
    try {
      LockSupport.unpark(thread);
    } finally {
      Preemption.comeBack();
    }
  }

  /**
   * The last reader of a crowded bin in a {@code ConcurrentHashMap} wakes a writer that waits,
   * which gives it no work. The JDK shares such maps with real threads, and needs one to link a
   * lambda. So this links none, since the writer may be holding that very map. Only the direct
   * caller of {@code unpark} counts, since the map also calls the user's {@code equals}.
   */
  private static boolean isLeavingAMap() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String type = frame.getClassName();
      if (!type.equals(HandOffs.class.getName()) && !type.equals(LockSupport.class.getName())) {
        return type.equals("java.util.concurrent.ConcurrentHashMap$TreeBin");
      }
    }
    return false;
  }
}
