package io.dueloop.internal.thread;

import io.dueloop.internal.util.Jdk;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Waits out a full heap, before steps that allocate and cannot be done again if they fail halfway.
 */
public final class HeapRoom {
  private static final int ROOM_BYTES = 256 * 1024;
  private static final int LITTLE_BYTES = 1024;
  private static final long PAUSE_NANOS = 50_000_000;
  private static final long LONGEST_PAUSE_NANOS = 1_000_000_000;
  private static final long LIMIT_NANOS = 5_000_000_000L;

  /** Written so that the compiler cannot leave out the allocation. */
  @SuppressWarnings("UnusedVariable")
  private static volatile byte @Nullable [] probe;

  private HeapRoom() {}

  /** Loading a class takes heap too, so whoever may need this one calls this beforehand. */
  public static void load() {}

  /** Whether there is room for code that runs for the first time. It never waits. */
  public static boolean isAvailable() {
    return hasRoom(ROOM_BYTES);
  }

  /** Blocks until there is room, for 5 seconds at most: the next steps may be what frees it. */
  public static void await() {
    long started = System.nanoTime();
    while (!isAvailable() && System.nanoTime() - started < LIMIT_NANOS) {
      pause(PAUSE_NANOS);
    }
  }

  /**
   * Calls {@link #await} if {@code error} is for want of memory. The JDK wraps such an error in an
   * {@link InternalError} if it was linking a lambda at the time.
   */
  public static void awaitAfter(@Nullable Throwable error) {
    Throwable cause = error instanceof InternalError ? error.getCause() : error;
    if (cause instanceof OutOfMemoryError) {
      await();
    }
  }

  /**
   * Returns at once unless the heap is full. If it is, blocks until it is not, or the thread is
   * interrupted. It is for a thread that holds nothing which others wait for but its own result.
   */
  static void awaitIfFull() {
    long pause = PAUSE_NANOS;
    while (!hasRoom(LITTLE_BYTES) && !Thread.currentThread().isInterrupted()) {
      pause(pause);
      pause = pause < LONGEST_PAUSE_NANOS / 2 ? 2 * pause : LONGEST_PAUSE_NANOS;
    }
  }

  private static boolean hasRoom(int bytes) {
    try {
      probe = new byte[bytes];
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
    awaitAfter(new InternalError(new OutOfMemoryError()));
    pause(0);
    LockSupport.parkNanos(0);
  }
}
