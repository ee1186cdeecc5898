package io.dueloop;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.Log;
import io.dueloop.internal.Require;
import io.dueloop.internal.WithCallSite;
import java.util.concurrent.RejectedExecutionException;

/** The parts of one loop, wired together, and the two ways in which work enters it. */
final class Engine {
  final String name;
  final LoopTime time;
  final Ownership ownership;
  final FailureReporter failures;
  final ReadyQueue ready = new ReadyQueue();
  final TimerQueue timers = new TimerQueue();
  final Inbox inbox;
  final IdleWait idleWait;
  final Sampler sampler;
  final BusyTime busyTime;
  final StallTracker stalls;
  final Lateness lateness = new Lateness(this);
  final ExecutorViews views = new ExecutorViews();
  final Iteration iteration;
  final Lifecycle lifecycle;
  final Channels channels;
  final EngineAccess access;

  volatile boolean debug;

  /** Set when work from other threads is no longer accepted. */
  volatile boolean closing;

  /** Set when no work at all is accepted. */
  volatile boolean closed;

  Engine(EventLoop front, Settings settings) {
    name = settings.name();
    debug = settings.debug();
    time = new LoopTime(settings.clock());
    ownership = new Ownership(name);
    failures = new FailureReporter(name, settings.exceptionHandler());
    idleWait = new IdleWait(this, settings.spinNanos());
    inbox = new Inbox(idleWait::alarm);
    sampler = new Sampler(this, settings.stallThresholdNanos());
    busyTime = new BusyTime(sampler);
    stalls = new StallTracker(this, settings.observer());
    iteration = new Iteration(this);
    access = new EngineAccess(this, front);
    lifecycle = new Lifecycle(this);
    channels =
        new Channels(this, requireNonNull(settings.poller().apply(front), "The poller is null."));
  }

  /** Checks that the caller may schedule on this loop. */
  void checkMaySchedule(String method) {
    if (closed) {
      throw rejected(method);
    }
    if (!ownership.inLoop()) {
      ownership.check(method);
      // Between runs, the owner's own hand-offs must keep their place among its other calls.
      inbox.drainTo(ready);
    }
  }

  /** Checks a call that only the owner may make, and returns the callback to schedule. */
  Runnable checkMaySchedule(String method, Runnable callback) {
    Runnable checked = prepare(callback);
    checkMaySchedule(method);
    return checked;
  }

  Runnable prepare(Runnable callback) {
    Require.given(callback, "callback");
    return debug ? new WithCallSite(callback) : callback;
  }

  /** Queues an entry from any thread. */
  void submit(String method, Runnable entry) {
    if (ownership.inLoop() && !closed) {
      ready.add(entry);
    } else if (closing || !inbox.offer(entry)) {
      throw rejected(method);
    }
  }

  private RejectedExecutionException rejected(String method) {
    return new RejectedExecutionException(
        method
            + " was refused: "
            + this
            + " is closed. Schedule before close(), or on a new loop.");
  }

  @Override
  public String toString() {
    return "loop " + Log.quote(name);
  }
}
