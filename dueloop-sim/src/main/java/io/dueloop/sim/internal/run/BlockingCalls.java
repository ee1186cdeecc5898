package io.dueloop.sim.internal.run;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dueloop.internal.thread.CallPool;
import io.dueloop.internal.thread.Offload;
import io.dueloop.sim.internal.events.EventQueue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * The work that one process has meant for other threads. Each call takes a seeded time, and its
 * body runs in one piece at the end of that, on the simulation's thread. With the agent, the body
 * starts then on a simulated thread, where it may block.
 *
 * <p>A call that is cancelled within its time may have begun. Then its body runs all the same, and
 * gets the interrupt at its start, at one of its uses of a file's channel, or too late.
 *
 * <p>If a body has waited for a {@link SlowDisk}, its result comes that much later. So do the calls
 * behind it, unless its executor is known to have other threads.
 */
final class BlockingCalls {
  private static final long SHORTEST_NANOS = MICROSECONDS.toNanos(20);
  private static final long QUICK_NANOS = MILLISECONDS.toNanos(1);
  private static final long LONGEST_NANOS = MILLISECONDS.toNanos(20);
  private static final int MOST_USES_BEFORE_INTERRUPT = 255;

  private static final class Call {
    /** What it shares with the calls that cannot overtake it. */
    final Object lane;

    final Runnable work;
    final long start;

    /** At which use of a channel the interrupt arrives: 0 for the start, and negative for none. */
    long interruptAt = -1;

    /** It has come to the head of a backlog. */
    boolean hasItsTurn;

    Call(Object lane, Runnable work, long start) {
      this.lane = lane;
      this.work = work;
      this.start = start;
    }
  }

  private final HostProcess process;
  private final Host host;
  private final EventQueue events;

  /** When each executor will have finished the calls that it has. */
  private final IdentityHashMap<Executor, Long> executorsBusyUntil = new IdentityHashMap<>(2);

  private final IdentityHashMap<Runnable, Call> pending = new IdentityHashMap<>(2);
  private final List<Call> heldByPause = new ArrayList<>();

  /** For each lane that the disk has held up, the calls that have come due meanwhile. */
  private final IdentityHashMap<Object, Deque<Call>> backlogs = new IdentityHashMap<>(2);

  private @Nullable Call running;

  /** With the agent, the calls that are running. */
  private final IdentityHashMap<Thread, Call> onThreads = new IdentityHashMap<>(2);

  BlockingCalls(HostProcess process) {
    this.process = process;
    host = process.host;
    events = host.run.events;
  }

  void add(Executor executor, Runnable work) {
    long start = Math.max(events.now(), executorsBusyUntil.getOrDefault(executor, 0L));
    long end = Math.max(start, events.now() + drawNanos());
    executorsBusyUntil.put(executor, end);
    Call call = new Call(hasSeveralThreads(executor) ? work : executor, work, start);
    pending.put(work, call);
    events.at(end, () -> run(call));
  }

  private static boolean hasSeveralThreads(Executor executor) {
    return executor == CallPool.current().executor()
        || (executor instanceof ThreadPoolExecutor pool && pool.getCorePoolSize() > 1);
  }

  private long drawNanos() {
    long nanos = host.blocking.spread(SHORTEST_NANOS, LONGEST_NANOS);
    return nanos <= QUICK_NANOS
            || host.slowCalls.happens("has toThread and look-ups take up to 20 ms")
        ? nanos
        : QUICK_NANOS;
  }

  /** Returns whether the work has begun, and so will run. */
  boolean interrupt(Runnable work) {
    Call call = pending.get(work);
    if (call != null && call.interruptAt >= 0) {
      return true;
    }
    if (call == null
        || process.isFrozen()
        || events.now() < call.start + SHORTEST_NANOS
        || host.interrupts.oneIn(4)) {
      return false;
    }
    call.interruptAt = host.interrupts.spread(1, MOST_USES_BEFORE_INTERRUPT) - 1;
    return true;
  }

  void resume() {
    heldByPause.forEach(call -> events.at(events.now(), () -> run(call)));
    heldByPause.clear();
  }

  private void run(Call call) {
    if (process.isFrozen()) {
      return;
    }
    if (host.isPaused()) {
      heldByPause.add(call);
      return;
    }
    Deque<Call> backlog = backlogs.get(call.lane);
    if (backlog != null && !call.hasItsTurn) {
      backlog.add(call);
      return;
    }
    pending.remove(call.work);
    if (process.guest != null) {
      process.guest.start("dueloop-call", () -> runOnOwnThread(call));
      return;
    }
    running = call;
    try {
      host.run.thread.watched(
          process,
          () -> {
            beforeChannelCall();
            call.work.run();
          });
    } finally {
      running = null;
    }
    if (backlogs.containsKey(call.lane) && !process.isFrozen()) {
      events.at(host.time.afterWaits(), () -> finishLate(call));
      host.time.stopRunningAhead();
    }
  }

  private void runOnOwnThread(Call call) {
    onThreads.put(Thread.currentThread(), call);
    try {
      beforeChannelCall();
      call.work.run();
    } finally {
      onThreads.remove(Thread.currentThread());
    }
  }

  /** Holds back the result of the call that is running, and returns false if none is. */
  boolean holdResult() {
    if (running == null) {
      return false;
    }
    backlogs.putIfAbsent(running.lane, new ArrayDeque<>());
    ((Offload<?>) running.work).holdOutcome();
    return true;
  }

  /** Hands over the result, and runs the next call of the lane, after which this comes again. */
  private void finishLate(Call call) {
    if (process.isFrozen()) {
      return;
    }
    host.run.thread.watched(process, ((Offload<?>) call.work)::releaseOutcome);
    Call next = requireNonNull(backlogs.get(call.lane)).poll();
    if (next == null) {
      backlogs.remove(call.lane);
    } else {
      next.hasItsTurn = true;
      run(next);
    }
  }

  /** Runs other code on top of the running call, if any, without counting it as that call's. */
  void setAside(Runnable other) {
    Call outer = running;
    running = null;
    try {
      other.run();
    } finally {
      running = outer;
    }
  }

  void beforeChannelCall() {
    Call call = running != null ? running : onThreads.get(Thread.currentThread());
    if (call != null && call.interruptAt-- == 0) {
      host.run.eventLog.add(host.name(), "interrupts", "a cancelled toThread call");
      Thread.currentThread().interrupt();
    }
  }
}
