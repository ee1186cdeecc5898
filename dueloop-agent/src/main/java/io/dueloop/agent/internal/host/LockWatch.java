package io.dueloop.agent.internal.host;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dueloop.agent.internal.hook.Preemption;
import io.dueloop.agent.internal.hook.Snapshot;
import io.dueloop.agent.internal.hook.Strand;
import io.dueloop.sim.internal.run.Boot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Looks at the threads that wait for locks, shortly after one has begun to. A cycle fails the run.
 * A thread of a crashed boot is moved out of the way, since a real crash leaves no lock held.
 */
final class LockWatch {
  /** Most waits are over by then, and cost no snapshot. */
  private static final long DELAY_NANOS = MILLISECONDS.toNanos(1);

  /** A dead thread that has not left a lock after so many points of preemption is unwound. */
  private static final int MOST_LAST_STEPS = 1_000;

  private final RunThreads run;

  /** By id. Each is good until its thread runs or changes its state. */
  private final Map<Long, Snapshot> snapshots = new HashMap<>();

  private boolean due;

  LockWatch(RunThreads run) {
    this.run = run;
  }

  void stepped(Strand strand) {
    if (!snapshots.isEmpty()) {
      snapshots.remove(strand.id);
    }
    if (!due && Snapshot.waitsForLock(strand)) {
      lookSoon(BootThreads.of(strand).boot);
    }
  }

  void lookSoon(Boot boot) {
    if (!due) {
      due = true;
      boot.after(DELAY_NANOS, this::look);
    }
  }

  void clear() {
    snapshots.clear();
  }

  private Snapshot snapshot(Strand strand) {
    Snapshot known = snapshots.get(strand.id);
    if (known == null || (known.state != Snapshot.stateOf(strand) && !isDead(strand))) {
      known = new Snapshot(strand);
      snapshots.put(strand.id, known);
    }
    return known;
  }

  private static boolean isDead(Strand strand) {
    return BootThreads.of(strand).boot.isOver();
  }

  private static boolean isBlocked(Strand strand) {
    return strand.runner.getState() == Thread.State.BLOCKED;
  }

  /** On the thread that is about to enter the monitor. Mostly no other is blocked. */
  boolean closesCycle(Object monitor, List<Strand> atMonitors) {
    for (int i = 0; i < atMonitors.size(); i++) {
      if (isBlocked(atMonitors.get(i))) {
        Preemption.goOutside();
        try {
          return leadsToCaller(
              monitor,
              atMonitors.stream().filter(LockWatch::isBlocked).map(this::snapshot).toList());
        } finally {
          Preemption.comeBack();
        }
      }
    }
    return false;
  }

  private static boolean leadsToCaller(Object monitor, List<Snapshot> blocked) {
    Object wanted = monitor;
    for (int links = 0; links < blocked.size(); links++) {
      Object held = wanted;
      Snapshot holder =
          blocked.stream().filter(each -> each.holdsMonitor(held)).findFirst().orElse(null);
      if (holder == null || holder.awaited == null) {
        return false;
      }
      wanted = holder.awaited;
      if (Thread.holdsLock(wanted)) {
        return true;
      }
    }
    return false;
  }

  private void look() {
    due = false;
    List<Strand> all = run.strands();
    List<Strand> dead = all.stream().filter(LockWatch::isDead).toList();
    List<Strand> waiting =
        all.stream().filter(each -> !isDead(each) && Snapshot.waitsForLock(each)).toList();
    if (waiting.size() < 2 && dead.isEmpty()) {
      return;
    }
    List<Snapshot> waiters = waiting.stream().map(this::snapshot).toList();
    waiters.forEach(waiter -> clearTheWay(waiter, dead, new ArrayList<>()));
    List<Snapshot> stuck = waiters.stream().filter(LockWatch::waitsForGood).toList();
    for (Snapshot waiter : stuck) {
      List<Snapshot> cycle = cycleFrom(waiter, stuck);
      if (!cycle.isEmpty()) {
        BootThreads.of(waiter.strand).boot.failByCycle(ThreadReports.of(cycle), run.report());
        return;
      }
    }
  }

  private static boolean waitsForGood(Snapshot waiter) {
    return Snapshot.waitsForLock(waiter.strand)
        && waiter.stack.stream()
            .noneMatch(frame -> frame.getMethodName().equals("lockInterruptibly"));
  }

  /** Empty unless the chain of holders leads back to the first. */
  private static List<Snapshot> cycleFrom(Snapshot first, List<Snapshot> stuck) {
    List<Snapshot> chain = new ArrayList<>();
    Snapshot next = first;
    while (next != null && !chain.contains(next)) {
      chain.add(next);
      next = holder(next, stuck);
    }
    return next == first && chain.size() > 1 ? chain : List.of();
  }

  static @Nullable Snapshot holder(Snapshot waiter, List<Snapshot> among) {
    return among.stream().filter(each -> each.holdsUp(waiter)).findFirst().orElse(null);
  }

  /** A dead thread is in the way if it holds the lock, or has been woken to take it next. */
  private void clearTheWay(Snapshot waiter, List<Strand> dead, List<Strand> visited) {
    for (int steps = 0; steps <= 2 * MOST_LAST_STEPS; steps++) {
      Strand obstacle =
          dead.stream()
              .filter(each -> each.runner.isAlive() && !visited.contains(each))
              .filter(
                  each ->
                      snapshot(each).holdsUp(waiter)
                          || (each.isReady() && snapshot(each).queuesWith(waiter)))
              .findFirst()
              .orElse(null);
      if (obstacle == null) {
        return;
      }
      if (isBlocked(obstacle)) {
        visited.add(obstacle);
        clearTheWay(snapshot(obstacle), dead, visited);
        if (obstacle.isReady()) {
          visited.remove(obstacle);
        }
      } else {
        moveOn(obstacle, steps >= MOST_LAST_STEPS);
      }
    }
  }

  /**
   * One that can run goes on to its next point of preemption, as if the crash had come that much
   * later. One that waits for something else can only be unwound.
   */
  private static void moveOn(Strand strand, boolean byForce) {
    if (byForce || !strand.isReady()) {
      strand.doom();
      strand.runner.interrupt();
    }
    BootThreads.of(strand).mount(strand);
  }
}
