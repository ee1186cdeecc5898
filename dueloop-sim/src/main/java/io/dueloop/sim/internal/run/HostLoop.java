package io.dueloop.sim.internal.run;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.internal.loop.SimulatedLoop;
import io.dueloop.internal.loop.World;
import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.internal.events.Event;
import io.dueloop.sim.internal.events.EventQueue;
import io.dueloop.sim.internal.net.LoopSockets;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.spi.SelectorProvider;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One loop of a {@link HostProcess}, and the world as that loop sees it. As an event, it is the
 * loop's next step.
 */
final class HostLoop extends Event implements World {
  private static final long ITERATION_NANOS = MICROSECONDS.toNanos(1);
  private static final long LONGEST_WAKE_NANOS = MICROSECONDS.toNanos(100);

  /**
   * A host that stays busy takes longer over each iteration, so that one which only yields does not
   * need a million of them for each second.
   */
  private static final int BUSY_ITERATIONS_PER_MICROSECOND = 16;

  private static final long LONGEST_ITERATION_NANOS = MILLISECONDS.toNanos(1);

  final HostProcess process;
  final SimulatedLoop simulated;
  private final Host host;
  private final Run run;
  private final EventQueue events;
  private final Runnable wake;
  private final LoopSockets sockets;

  /** Null without the agent, when its steps run on the simulation's thread. */
  private final Agent.@Nullable LoopThread thread;

  /** With a thread, it may stop in the middle of a call, and so can share no buffer. */
  private final String sharesAs;

  /** What the host's clock showed when the loop was built, and so at the loop's time zero. */
  private final long origin;

  private long freeAt;
  private long busyIterations;

  /** The loop time at which it last had nothing ready. */
  private long lastIdle = -1;

  /** Whether its code is in a call that would block its thread. */
  private boolean blocked;

  HostLoop(HostProcess process, EventLoop.Builder builder) {
    this.process = process;
    host = process.host;
    run = host.run;
    events = run.events;
    wake = this::wake;
    sockets = new LoopSockets(process.sockets, wake);
    origin = host.time.nanos();
    builder.clock(host.time).exceptionHandler(run::uncaught);
    Agent.Guest guest = process.guest;
    String name = process.loops.isEmpty() ? host.name() : nextLoopName();
    thread = guest == null ? null : guest.newLoopThread(name);
    sharesAs = guest == null ? "" : name;
    if (guest != null) {
      builder.taskThreads(TaskThreads.VIRTUAL);
    }
    simulated = new SimulatedLoop(builder, this);
  }

  EventLoop loop() {
    return simulated.loop();
  }

  @Override
  protected void fire() {
    if (host.isPaused() || !mayStep()) {
      return;
    }
    if (thread == null) {
      run.iterate(this);
      scheduleNextStep();
    } else if (!thread.isBusy()) {
      simulated.lend(true);
      thread.call(this::step, this::scheduleNextStep);
    }
  }

  private void scheduleNextStep() {
    if (!mayStep()) {
      process.closeWaits.loopEnded();
      return;
    }
    freeAt =
        host.time.present()
            + Math.min(
                ITERATION_NANOS * (1 + busyIterations / BUSY_ITERATIONS_PER_MICROSECOND),
                LONGEST_ITERATION_NANOS);
    long next = simulated.nextWake();
    if (next == SimulatedLoop.AT_ONCE || process.sockets.needsPoll(wake)) {
      busyIterations++;
      freeAt += process.interleaving.delayBetweenSteps();
      events.schedule(this, freeAt);
      return;
    }
    busyIterations = 0;
    lastIdle = host.time.nanos() - origin;
    if (next == Nanos.NEVER) {
      events.cancel(this);
    } else {
      wakeAt(host.time.timeOf(Nanos.plus(origin, next)));
    }
  }

  private boolean mayStep() {
    return !process.isFrozen() && !blocked && loop().isRunning();
  }

  void step() {
    simulated.step(process.interleaving.callbacksInStep(busyIterations));
  }

  /** What wakes it, and so marks the selectors that it polls. */
  Runnable waker() {
    return wake;
  }

  /** Has it take a step soon. During one of its own, the end of that will look anyway. */
  void wake() {
    if (mayStep()
        && !isStepping()
        && !isDueBy(Math.max(freeAt, events.now() + LONGEST_WAKE_NANOS))) {
      freeAt = Math.max(freeAt, events.now() + process.interleaving.delayOfWakeUp());
      wakeAt(events.now());
    }
  }

  private boolean isStepping() {
    return thread != null
        ? thread.isBusy()
        : run.iterating() == process && process.active() == this;
  }

  private void wakeAt(long time) {
    events.schedule(
        this, Math.max(freeAt, Nanos.plus(time, host.timing.below(LONGEST_WAKE_NANOS))));
  }

  void setBlocked(boolean on) {
    blocked = on;
    wake();
  }

  /**
   * A failure from after the loop was last idle may have a task on its way to look at it, and is
   * left out unless {@code all} are asked for.
   */
  void reportUnseenFailures(boolean all) {
    simulated.reportUnseenFailures(all ? Nanos.NEVER : lastIdle + 1);
  }

  @Override
  public boolean isMainLoop() {
    return process.loops.get(0) == this;
  }

  @Override
  public String nextLoopName() {
    return host.name() + "-" + process.loops.size();
  }

  @Override
  public EventLoop addLoop(EventLoop.Builder builder) {
    return process.addLoop(builder).loop();
  }

  @Override
  public void runChanged() {
    if (!isMainLoop()) {
      if (process.active() != this) {
        simulated.lend(false);
      }
      handedOff();
    }
  }

  @Override
  public Runnable closing(long patienceNanos) {
    runChanged();
    return run.thread.isCurrent() ? process.closeWaits.add(this, patienceNanos) : () -> {};
  }

  @Override
  public String toString() {
    return isMainLoop() ? host.toString() : host + ", " + loop();
  }

  @Override
  public SelectorProvider provider() {
    return process.sockets;
  }

  @Override
  public SelectorProvider pollerProvider() {
    return sockets;
  }

  @Override
  public <T> T openPoller(Supplier<T> factory, Function<T, AutoCloseable> closer) {
    return Pollers.open(sockets, factory, closer);
  }

  @Override
  public List<InetAddress> resolve(String name) throws UnknownHostException {
    return List.of(process.resolve(name));
  }

  @Override
  public void offload(Executor executor, Runnable work) {
    // With the agent, the program's own executors have simulated threads.
    if (process.guest == null || executor.getClass().getName().startsWith("io.dueloop.internal.")) {
      process.blockingCalls.add(executor, work);
    } else {
      executor.execute(work);
    }
  }

  @Override
  public boolean interrupt(Runnable work) {
    return process.blockingCalls.interrupt(work);
  }

  @Override
  public void handedOff() {
    if (run.thread.isCurrent()) {
      wake();
    } else {
      run.foreignHandOff(host);
    }
  }

  @Override
  public void futureFailed(Throwable error) {
    run.failures.futureFailed(error);
  }

  @Override
  public void willWrite(ByteBuffer data) {
    run.eventLog.addDiagnostic(host.name(), "writes", data);
  }

  @Override
  public <T> T shared(Class<T> type, Supplier<T> factory) {
    return run.thread.shared(sharesAs, type, factory);
  }
}
