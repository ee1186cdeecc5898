package io.dueloop.internal;

/**
 * Counts the work that a loop must wait for although it is in none of the loop's queues. Tasks and
 * sockets change the counts, and the loop reads them. Only the loop's owner may use it.
 */
public final class PendingWork {
  private int outside;
  private int holdingVirtualTime;
  private int closeBlockers;

  /**
   * Counts work on other threads that will hand its result to the loop. Until then, the loop is not
   * idle.
   *
   * @param holdsVirtualTime whether a virtual clock stands still meanwhile
   */
  public void addOutsideWork(int delta, boolean holdsVirtualTime) {
    outside += delta;
    holdingVirtualTime += holdsVirtualTime ? delta : 0;
  }

  /**
   * Counts work that a closing loop waits for within its grace period, such as a connection that is
   * still sending.
   */
  public void addCloseBlocker(int delta) {
    closeBlockers += delta;
  }

  public boolean hasOutsideWork() {
    return outside > 0;
  }

  public boolean holdsVirtualTime() {
    return holdingVirtualTime > 0;
  }

  public boolean hasCloseBlocker() {
    return closeBlockers > 0;
  }
}
