package io.dueloop.internal.watchdog;

/**
 * Whether a loop is busy, waiting or not running, and for how much real time it has been each. The
 * loop changes it only around a wait, so a callback costs nothing here. Any thread may read it.
 */
public final class BusyTime {
  private enum State {
    STOPPED,
    WAITING,
    BUSY
  }

  private final Sampler sampler;
  private volatile State state = State.STOPPED;
  private long since;
  private long busyNanos;
  private long waitedNanos;

  BusyTime(Sampler sampler) {
    this.sampler = sampler;
  }

  public void runBegins() {
    Watchdog.watch(sampler);
    busy();
  }

  public void busy() {
    if (state != State.BUSY) {
      change(State.BUSY);
      Watchdog.needSampleEvery(sampler.periodNanos());
    }
  }

  public void waiting() {
    if (state != State.WAITING) {
      change(State.WAITING);
    }
  }

  public void runEnds() {
    change(State.STOPPED);
    Watchdog.forget(sampler);
  }

  /** Locked, so that a reader's totals never go backwards. */
  private synchronized void change(State next) {
    long now = System.nanoTime();
    busyNanos += state == State.BUSY ? now - since : 0;
    waitedNanos += state == State.WAITING ? now - since : 0;
    since = now;
    state = next;
  }

  boolean isBusy() {
    return state == State.BUSY;
  }

  /** The {@link System#nanoTime} of the last change. */
  synchronized long busySince() {
    return since;
  }

  public synchronized long busyNanos() {
    return busyNanos + (state == State.BUSY ? System.nanoTime() - since : 0);
  }

  public synchronized long waitedNanos() {
    return waitedNanos + (state == State.WAITING ? System.nanoTime() - since : 0);
  }
}
