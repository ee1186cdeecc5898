package io.dueloop.internal.util;

/**
 * Makes runaway recursion in users' code overflow before a change to the loop's state begins, and
 * not half-way through it. That takes about 100 ns, so the cheapest operations do without it: they
 * make no call once they have begun their change.
 */
public final class StackRoom {
  private static final int LEVELS = 48;

  /** Over 20 KiB, which is enough to decrypt a record or to load a class. */
  private static final int AMPLE_LEVELS = 256;

  private StackRoom() {}

  /** Throws {@link StackOverflowError} unless some kilobytes of stack are left. */
  public static void ensure() {
    descend(LEVELS, 1, 2, 3, 4, 5, 6, 7, 8);
  }

  /** Whether there is room for others' work, which an overflow here must not fail. */
  public static boolean isAmple() {
    try {
      descend(AMPLE_LEVELS, 1, 2, 3, 4, 5, 6, 7, 8);
      return true;
    } catch (StackOverflowError full) {
      return false;
    }
  }

  /** The arguments are needed after the call, so even compiled code keeps them in its frame. */
  private static long descend(
      int levels, long a, long b, long c, long d, long e, long f, long g, long h) {
    return levels == 0
        ? 0
        : mix(descend(levels - 1, b, c, d, e, f, g, h, a), a, b, c, d, e, f, g, h);
  }

  /**
   * Combines each argument with {@code x}, the result of the deeper call. That keeps the compiler
   * from combining them before the call, which would shrink the frame.
   */
  private static long mix(long x, long a, long b, long c, long d, long e, long f, long g, long h) {
    return (((x + a) ^ b) + ((x + c) ^ d)) + (((x + e) ^ f) + ((x + g) ^ h));
  }
}
