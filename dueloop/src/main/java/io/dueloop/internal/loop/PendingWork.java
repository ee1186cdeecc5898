package io.dueloop.internal.loop;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Counts the work that a loop must wait for although it is in none of the loop's queues. Tasks and
 * sockets change the counts, and the loop reads them. Only the loop's owner may use it.
 */
public final class PendingWork {
  private final Set<Runnable> outputs = new LinkedHashSet<>();
  private boolean lostOutput;
  private int outside;
  private int holdingVirtualTime;
  private int closeBlockers;

  /**
   * Stands for work on another thread that will hand its result to the loop. The loop is not idle
   * between {@link #take} and {@link #close}. Repeating either does nothing, and a closed hold may
   * be taken again.
   */
  public final class Hold implements AutoCloseable {
    private final boolean onVirtualTime;
    private boolean taken;

    private Hold(boolean onVirtualTime) {
      this.onVirtualTime = onVirtualTime;
    }

    public Hold take() {
      setTaken(true);
      return this;
    }

    @Override
    public void close() {
      setTaken(false);
    }

    public boolean isTaken() {
      return taken;
    }

    public void setTaken(boolean now) {
      if (taken != now) {
        taken = now;
        int change = now ? 1 : -1;
        outside += change;
        holdingVirtualTime += onVirtualTime ? change : 0;
      }
    }
  }

  /** A hold that is not taken yet, and under which a virtual clock goes on. */
  public Hold newHold() {
    return new Hold(false);
  }

  /** A hold that is not taken yet, and under which a virtual clock stands still. */
  public Hold newHoldOnVirtualTime() {
    return new Hold(true);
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

  /**
   * Has {@code finish} run once a closing loop's tasks have ended, so that an output which nobody
   * closed can still send what it holds. It may add a close blocker.
   */
  public void addOutput(Runnable finish) {
    outputs.add(finish);
  }

  public void removeOutput(Runnable finish) {
    outputs.remove(finish);
  }

  /** Finishes the outputs that are still open, and returns whether there is a close blocker. */
  public boolean finishOutputs() {
    List<Runnable> open = List.copyOf(outputs);
    outputs.clear();
    open.forEach(Runnable::run);
    return closeBlockers > 0;
  }

  /** Written bytes were lost. If the loop is closing, its {@code close} must not claim success. */
  public void noteLostOutput() {
    lostOutput = true;
  }

  public void forgetLostOutput() {
    lostOutput = false;
  }

  public boolean hasLostOutput() {
    return lostOutput;
  }
}
