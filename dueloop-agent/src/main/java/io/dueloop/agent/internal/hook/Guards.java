package io.dueloop.agent.internal.hook;

import org.jspecify.annotations.Nullable;

/** The conditions under which most hooks take a method's place, and two answers that many give. */
public final class Guards {
  private Guards() {}

  /** Whether the caller is a host's code. */
  public static boolean inside() {
    return Guest.current() != null;
  }

  /** Whether the caller is the code of a process. */
  public static boolean inProcess() {
    Guest guest = Guest.current();
    return guest != null && guest.isProcess();
  }

  public static boolean isMask(@Nullable Thread thread) {
    return Strand.ofMask(thread) != null;
  }

  public static boolean isRunner(Thread thread) {
    return Strand.ofRunner(thread) != null;
  }

  public static boolean isSimulated(Thread thread) {
    return isMask(thread) || isRunner(thread);
  }

  public static void nothing() {}

  public static boolean no() {
    return false;
  }
}
