package io.dueloop.internal.thread;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Waits out a full heap, before steps that allocate and cannot be done again if they fail halfway.
 * The wait has a limit, since those very steps may be what frees the memory.
 */
public final class HeapRoom {
  private static final int ROOM_BYTES = 256 * 1024;
  private static final long PAUSE_NANOS = 50_000_000;
  private static final long LIMIT_NANOS = 5_000_000_000L;

  /** Written so that the compiler cannot leave out the allocation. */
  @SuppressWarnings("UnusedVariable")
  private static volatile byte @Nullable [] probe;

  private HeapRoom() {}

  /** Loading a class takes heap too, so whoever may need this one calls this beforehand. */
  public static void load() {}

  /** If {@code error} is for want of memory, blocks until there is some, for 5 seconds at most. */
  public static void awaitAfter(@Nullable Throwable error) {
    if (error instanceof OutOfMemoryError) {
      long started = System.nanoTime();
      while (!hasRoom() && System.nanoTime() - started < LIMIT_NANOS) {
        pause(PAUSE_NANOS);
      }
    }
  }

  private static boolean hasRoom() {
    try {
      probe = new byte[ROOM_BYTES];
      probe = null;
      return true;
    } catch (OutOfMemoryError full) {
      return false;
    }
  }

  /** A virtual thread spins, since it needs heap to park for a time. */
  private static void pause(long nanos) {
    long started = System.nanoTime();
    boolean spins = Jdk.isVirtual(Thread.currentThread());
    do {
      if (!spins) {
        LockSupport.parkNanos(nanos);
      }
    } while (System.nanoTime() - started < nanos);
  }

  static {
    // Resolves the classes that the methods above name, which may take heap the first time.
    awaitAfter(new OutOfMemoryError());
    LockSupport.parkNanos(0);
  }
}
