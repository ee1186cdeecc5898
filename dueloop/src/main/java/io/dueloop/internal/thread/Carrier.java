package io.dueloop.internal.thread;

import io.dueloop.internal.loop.World;
import io.dueloop.internal.util.Jdk;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import org.jspecify.annotations.Nullable;

/**
 * Mounts carried tasks on the loop's thread where that is safe, and else on a worker while the
 * loop's thread waits. A virtual thread cannot carry another, and JDK 25 crashes if a carrier holds
 * a monitor. The frames below a run stay the same throughout, so one look in each run is enough. A
 * simulated loop needs no look: the frames below it change, and its {@link World.Runner} knows
 * them.
 */
final class Carrier {
  private final EagerGate unmounted = new EagerGate();
  private final boolean simulated;
  private boolean looked;

  /** Present while this run's thread carries. */
  private @Nullable InterruptTrap trap;

  Carrier(boolean simulated) {
    this.simulated = simulated;
  }

  void mount(Runnable continuation) {
    if (!looked) {
      looked = true;
      Thread caller = Thread.currentThread();
      boolean safe =
          (simulated && caller instanceof World.Runner)
              || (!Jdk.isVirtual(caller) && !Jdk.holdsMonitor());
      trap = safe ? new InterruptTrap() : null;
    }
    if (trap == null
        || (Thread.currentThread() instanceof World.Runner runner && runner.holdsMonitor())) {
      mountElsewhere(continuation);
    } else {
      if (!trap.isOpen()) {
        // That interrupt has been passed on. If a callback has consumed it since, it is over.
        trap = new InterruptTrap();
      }
      trap.arm();
      continuation.run();
      trap.restoreFlag();
    }
  }

  /**
   * On a worker of ours, and not through the JDK's scheduler. When a virtual thread yields on one
   * of that scheduler's carriers, the JDK queues it in the carrier's own pool and does not tell its
   * scheduler. The task would then go on without the baton.
   */
  private void mountElsewhere(Runnable continuation) {
    Workers.POOL.execute(
        () -> {
          try {
            continuation.run();
          } finally {
            unmounted.open();
          }
        });
    unmounted.passEagerly();
  }

  /** Any thread may ask whether it is the one that mounts the tasks itself. */
  boolean isCurrentThread() {
    InterruptTrap present = trap;
    return present != null && present.carrier == Thread.currentThread();
  }

  void runEnded() {
    if (trap != null) {
      trap.disarm();
    }
    trap = null;
    looked = false;
  }

  /**
   * Mounting and unmounting erase the carrier's interrupt flag. Interrupting a thread also closes
   * the interruptible channel that it is in, though, and this one is there to remember that.
   */
  private static final class InterruptTrap extends AbstractInterruptibleChannel {
    private final Thread carrier = Thread.currentThread();

    /** What the carrier's interrupt reaches while this is armed. */
    private @Nullable Object blocker;

    /**
     * Arming takes a lock, and lasts until the carrier blocks in another channel or a selector. A
     * thread that interrupts itself does not close its channel, but arming then does.
     */
    void arm() {
      if (blocker == null || blocker != Jdk.blockerOf(carrier) || carrier.isInterrupted()) {
        begin();
        blocker = Jdk.blockerOf(carrier);
      }
    }

    void restoreFlag() {
      if (!isOpen()) {
        carrier.interrupt();
      }
    }

    /**
     * On the interrupting thread, maybe after the step that erased the flag. A callback that has
     * consumed the flag in that instant looks the same, and losing a stop would be worse.
     */
    @Override
    protected void implCloseChannel() {
      if (!carrier.isInterrupted()) {
        carrier.interrupt();
      }
    }

    void disarm() {
      try {
        end(true);
      } catch (AsynchronousCloseException sprung) {
        // The flag has been set again already.
      }
    }
  }
}
