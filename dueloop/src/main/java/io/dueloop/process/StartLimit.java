package io.dueloop.process;

/**
 * Lets about as many children start at once as there are cores. A start holds a dozen descriptors,
 * and each child that starts meanwhile inherits them and has to close them. So a crowd of starts
 * takes longer than the same starts in turn. Any thread may use it.
 */
final class StartLimit {
  /** After this a start goes ahead anyway, since those before it may be stuck on a named pipe. */
  private static final long LONGEST_WAIT_MILLIS = 50;

  private static final int LIMIT = Math.max(2, Runtime.getRuntime().availableProcessors());

  private static int underWay;

  private StartLimit() {}

  @SuppressWarnings("WaitNotInLoop") // A start too many does no harm.
  static synchronized void enter() {
    try {
      if (underWay >= LIMIT) {
        StartLimit.class.wait(LONGEST_WAIT_MILLIS);
      }
    } catch (InterruptedException e) {
      // The thread is ours, and the start is still wanted.
    }
    underWay++;
  }

  static synchronized void leave() {
    if (--underWay < LIMIT) {
      StartLimit.class.notify();
    }
  }
}
