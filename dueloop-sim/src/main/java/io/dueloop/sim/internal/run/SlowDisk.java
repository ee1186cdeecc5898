package io.dueloop.sim.internal.run;

import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.LogEntry;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.fault.Strength;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The time that one host's disk calls take.
 *
 * <p>With the agent, the calling thread sleeps. Without it no code is suspended, since it may hold
 * a lock. The call returns at once, and its caller <em>runs ahead</em>: the clocks show it the time
 * after the wait, and what it gives out is held back until then. For a blocking call that is its
 * result. For a step of a loop it is all that the process sends, and the host is paused meanwhile.
 * Only changes to memory are seen early.
 *
 * <p>Those cannot be undone, so a call that a crash is known to cut never returns, and its process
 * stands still until that crash. Any other crash finds the call done, and drops what is held back.
 */
final class SlowDisk {
  private record Slowness(long nanos, boolean isExact, long end, Draws draws) {
    long nanosAt(long time) {
      if (time >= end) {
        return 0;
      }
      return isExact ? nanos : Math.min(draws.between(nanos / 8, nanos), end - time);
    }
  }

  private static final long SHORTEST_FORCE_NANOS = 100_000;
  private static final long LONGEST_FORCE_NANOS = 3_000_000;

  private final Host host;
  private final Run run;
  private final List<Slowness> present = new ArrayList<>(0);

  /** When the latest of all its waits ends. */
  private long busyUntil;

  /** When the wait of a loop ends; 0 if there is none. */
  private long pausedUntil;

  SlowDisk(Host host) {
    this.host = host;
    run = host.run;
  }

  /** Returns what ends it. */
  Runnable add(FaultSpec fault, Draws draws) {
    Slowness slowness =
        new Slowness(
            Strength.delayNanos(run.seed, fault),
            fault.amount() != FaultSpec.DRAWN,
            Nanos.plus(fault.start(), fault.length()),
            draws);
    present.add(slowness);
    return () -> present.remove(slowness);
  }

  long busyUntil() {
    return busyUntil;
  }

  /** Has a call of the host's own code take its time. Returns whether that is any. */
  boolean await(Supplier<String> call) {
    HostProcess caller = run.thread.running();
    if (present.isEmpty() || caller == null) {
      return false;
    }
    long start = host.time.present();
    long nanos = present.stream().mapToLong(each -> each.nanosAt(start)).max().orElseThrow();
    if (nanos == 0) {
      return false;
    }
    long end = Nanos.plus(start, nanos);
    busyUntil = Math.max(busyUntil, end);
    run.eventLog.add(host.name(), "waits", LogEntry.seconds(nanos) + " to " + call.get());
    if (caller.guest != null) {
      return caller.guest.sleep(nanos);
    }
    if (run.faults.willCrashBefore(host, end)) {
      host.node.holdOutput();
      caller.freeze();
      throw host.stopCaller(caller, "crashes before this disk call returns");
    }
    host.time.runAheadTo(end);
    if (!caller.blockingCalls.holdResult()) {
      pauseUntil(end);
    }
    return true;
  }

  /** It is drawn by the time and not by a count, so that one force more shifts no other's. */
  void awaitForce() {
    HostProcess caller = run.thread.running();
    if (caller != null && caller.guest != null) {
      Draws draws = new Draws(Draws.mix(run.seed, run.events.now()), "force", host.name());
      caller.guest.sleep(draws.between(SHORTEST_FORCE_NANOS, LONGEST_FORCE_NANOS));
    }
  }

  private void pauseUntil(long end) {
    if (pausedUntil == 0) {
      host.pause(true);
      host.node.holdOutput();
    }
    pausedUntil = end;
    run.events.at(
        end,
        () -> {
          if (pausedUntil == end) {
            host.node.releaseOutput();
            endWait();
          }
        });
  }

  /** Its time has passed, or its process has ended. */
  void endWait() {
    host.time.stopRunningAhead();
    if (pausedUntil != 0) {
      pausedUntil = 0;
      host.pause(false);
    }
  }
}
