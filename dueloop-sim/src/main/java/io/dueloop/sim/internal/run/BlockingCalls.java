package io.dueloop.sim.internal.run;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dueloop.sim.internal.events.EventQueue;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The work that one process has meant for other threads. Each call takes a seeded time, and its
 * body runs in one piece at the end of that, on the simulation's thread.
 *
 * <p>A call that is cancelled within its time may have begun. Then its body runs all the same, and
 * gets the interrupt at its start, at one of its uses of a file's channel, or too late.
 */
final class BlockingCalls {
  private static final long SHORTEST_NANOS = MICROSECONDS.toNanos(20);
  private static final long QUICK_NANOS = MILLISECONDS.toNanos(1);
  private static final long LONGEST_NANOS = MILLISECONDS.toNanos(20);
  private static final int MOST_USES_BEFORE_INTERRUPT = 255;

  private static final class Call {
    final Runnable work;
    final long start;

    /** At which use of a channel the interrupt arrives: 0 for the start, and negative for none. */
    long interruptAt = -1;

    Call(Runnable work, long start) {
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
  private @Nullable Call running;

  BlockingCalls(HostProcess process) {
    this.process = process;
    host = process.host;
    events = host.run.events;
  }

  void add(Executor executor, Runnable work) {
    long start = Math.max(events.now(), executorsBusyUntil.getOrDefault(executor, 0L));
    long end = Math.max(start, events.now() + drawNanos());
    executorsBusyUntil.put(executor, end);
    Call call = new Call(work, start);
    pending.put(work, call);
    events.at(end, () -> run(call));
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
    pending.remove(call.work);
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
  }

  void beforeChannelCall() {
    if (running != null && running.interruptAt-- == 0) {
      host.run.eventLog.add(host.name(), "interrupts", "a cancelled toThread call");
      Thread.currentThread().interrupt();
    }
  }
}
