package io.dueloop.sim.internal.run;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dueloop.EventLoop;
import io.dueloop.internal.loop.SimulatedLoop;
import io.dueloop.internal.loop.World;
import io.dueloop.internal.thread.LockOwners;
import io.dueloop.internal.util.Jdk;
import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.internal.events.Event;
import io.dueloop.sim.internal.events.EventQueue;
import io.dueloop.sim.internal.net.SocketStack;
import io.dueloop.task.Async;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Task;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.spi.SelectorProvider;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A host's process, from its boot to its crash: its loop and its sockets. As an event, it is that
 * loop's next iteration.
 *
 * <p>It runs until a crash <em>freezes</em> it, or the run has its verdict. A frozen loop is left
 * exactly as it was, so that no {@code finally} can act, and is closed only after the verdict.
 */
final class HostProcess extends Event implements World {
  private static final long ITERATION_NANOS = MICROSECONDS.toNanos(1);
  private static final long LONGEST_WAKE_NANOS = MICROSECONDS.toNanos(100);

  /**
   * A host that stays busy takes longer over each iteration, so that one which only yields does not
   * need a million of them for each second.
   */
  private static final int BUSY_ITERATIONS_PER_MICROSECOND = 16;

  private static final long LONGEST_ITERATION_NANOS = MILLISECONDS.toNanos(1);

  final Host host;
  final SimulatedLoop simulatedLoop;
  final BlockingCalls blockingCalls;
  private final Run run;
  private final EventQueue events;
  private final SocketStack sockets;

  /** What the host's clock showed when the loop was built, and so at the loop's time zero. */
  private final long origin;

  private long freeAt;
  private long busyIterations;

  /** The loop time at which it last had nothing ready. */
  private long lastIdle = -1;

  private boolean frozen;

  HostProcess(Host host) {
    this.host = host;
    run = host.run;
    events = run.events;
    blockingCalls = new BlockingCalls(this);
    sockets = host.node.boot(this::wake);
    origin = host.time.nanos();
    EventLoop.Builder builder = EventLoop.builder();
    host.settings.accept(builder);
    builder.name(host.name()).clock(host.time).exceptionHandler(run::uncaught);
    simulatedLoop = new SimulatedLoop(builder, this);
    run.processes.add(this);
    Task<Optional<Throwable>> main = Async.spawn(loop(), "main", this::runMain);
    main.onDone(() -> run.mainEnded(this, main));
  }

  /** Gives what main throws as a value, which is then not reported a second time. */
  private Optional<Throwable> runMain() {
    try {
      host.main.run();
      return Optional.empty();
    } catch (Throwable thrown) {
      return Optional.of(thrown);
    }
  }

  boolean isFrozen() {
    return frozen;
  }

  EventLoop loop() {
    return simulatedLoop.loop();
  }

  @Override
  protected void fire() {
    if (host.isPaused()) {
      return;
    }
    run.iterate(this);
    if (frozen) {
      return;
    }
    freeAt =
        host.time.present()
            + Math.min(
                ITERATION_NANOS * (1 + busyIterations / BUSY_ITERATIONS_PER_MICROSECOND),
                LONGEST_ITERATION_NANOS);
    long next = simulatedLoop.nextWake();
    if (next == SimulatedLoop.AT_ONCE || sockets.needsPoll()) {
      busyIterations++;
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

  /** Has it run an iteration soon. During one of its own, the end of that will look anyway. */
  void wake() {
    if (!frozen
        && run.iterating() != this
        && !isDueBy(Math.max(freeAt, events.now() + LONGEST_WAKE_NANOS))) {
      wakeAt(events.now());
    }
  }

  private void wakeAt(long time) {
    events.schedule(
        this, Math.max(freeAt, Nanos.plus(time, host.timing.below(LONGEST_WAKE_NANOS))));
  }

  void resume() {
    blockingCalls.resume();
    wake();
  }

  void freeze() {
    frozen = true;
    events.cancel(this);
  }

  /**
   * Holds the calling code, in which the process has just crashed, until the run is over. So none
   * of its {@code finally} blocks can change what the claims and the clients see. A task suspends.
   * Other code is on the simulation's thread, and has the rest of the run played on top of it.
   *
   * <p>Code that holds a monitor is let go at once, since the next boot may need that monitor. The
   * JDK's monitors do not count: they guard a stream, which dies with its boot.
   */
  void standStill() {
    if (LockOwners.isInMonitor(holder -> !holder.startsWith("java.") && !holder.startsWith("sun."))
        || LockOwners.isInInitializer()
        || mayBePinned()) {
      return;
    }
    if (!run.thread.equals(Thread.currentThread())) {
      loop().setDebug(false); // Debug mode refuses to suspend inside the JDK's monitors too.
      simulatedLoop.endIterationWithThisStep();
      try {
        Async.yieldNow();
      } catch (CancelledError | IllegalStateException closingOrPinned) {
        // Either way, the disk call throws next.
      }
      return;
    }
    run.endIteration();
    run.thread.leave();
    int holders = run.thread.monitorHolders;
    run.thread.monitorHolders += LockOwners.isInMonitor() ? 1 : 0;
    try {
      simulatedLoop.setAside(run::playToTheEnd);
    } finally {
      run.thread.monitorHolders = holders;
      run.thread.enter(this);
    }
  }

  /**
   * Before Java 24, a virtual thread that waits inside any monitor keeps its carrier, and a few of
   * those would stop all others. Only with {@code java.lang} open can we see that there is none.
   */
  private static boolean mayBePinned() {
    return Runtime.version().feature() < 24
        && Jdk.isVirtual(Thread.currentThread())
        && (!Jdk.canCarry() || LockOwners.isInMonitor());
  }

  /** A failure from after the loop was last idle may have a task on its way to look at it. */
  void reportUnseenFailures() {
    simulatedLoop.reportUnseenFailures(lastIdle + 1);
  }

  @Override
  public SelectorProvider provider() {
    return sockets;
  }

  @Override
  public <T> T openPoller(Supplier<T> factory, Function<T, AutoCloseable> closer) {
    return Pollers.open(sockets, factory, closer);
  }

  @Override
  public List<InetAddress> resolve(String name) throws UnknownHostException {
    try {
      return List.of(run.network.resolve(name));
    } catch (UnknownHostException unknown) {
      run.eventLog.add(host.name(), "finds no host named", name);
      throw unknown;
    }
  }

  @Override
  public void offload(Executor executor, Runnable work) {
    blockingCalls.add(executor, work);
  }

  @Override
  public boolean interrupt(Runnable work) {
    return blockingCalls.interrupt(work);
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
    return run.thread.shared(type, factory);
  }
}
