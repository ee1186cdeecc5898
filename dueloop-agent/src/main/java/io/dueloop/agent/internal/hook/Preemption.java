package io.dueloop.agent.internal.hook;

/**
 * Where a thread that does not block lets others run. At a <em>point</em>, the seed may have it do
 * so. Anywhere that work is counted, it does so after much of that, since it may be spinning until
 * another thread acts or time passes.
 */
public final class Preemption {
  private static final int MOST_WORK = 1_000_000;

  /**
   * A point counts as this much, and the like of it in a shared library as one. A library does more
   * in a JVM's first run, as it fills its caches, and must not give way because of that.
   */
  private static final int POINT = 50;

  /** A read of the clock, a hint of spinning or a turn within a busy loop counts as this much. */
  static final int SIGN_OF_SPINNING = 10_000;

  private Preemption() {}

  public static void point() {
    Strand strand = Strand.current();
    if (strand != null && !counted(strand, POINT) && strand.guest.preempts()) {
      strand.preempted = true;
      Thread.yield();
    }
  }

  public static void count() {
    Strand strand = Strand.current();
    if (strand != null) {
      counted(strand, 1);
    }
  }

  public static void countSpin() {
    Strand strand = Strand.current();
    if (strand != null) {
      counted(strand, SIGN_OF_SPINNING);
    }
  }

  /** Returns true if the thread has just given way, or cannot. */
  private static boolean counted(Strand strand, int work) {
    if (strand.outside > 0 || strand.initializing > 0) {
      return true;
    }
    strand.work += work;
    if (strand.work <= MOST_WORK) {
      return strand.isDying();
    }
    strand.dieIfDoomed();
    strand.work = 0;
    Thread.yield();
    return true;
  }

  /** A class that the runs share is initialized in only one of them, which must not show. */
  public static void enterInitializer() {
    Strand strand = Strand.current();
    if (strand != null) {
      strand.initializing++;
    }
  }

  public static void leaveInitializer() {
    Strand strand = Strand.current();
    if (strand != null) {
      strand.initializing--;
    }
  }

  public static void goOutside() {
    Strand strand = Strand.current();
    if (strand != null) {
      strand.goOutside();
    }
  }

  public static void comeBack() {
    Strand strand = Strand.current();
    if (strand != null) {
      strand.comeBack();
    }
  }
}
