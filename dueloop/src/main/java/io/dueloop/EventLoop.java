package io.dueloop;

import io.dueloop.internal.job.Propagation;
import io.dueloop.internal.loop.CurrentLoop;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.RunMode;
import io.dueloop.internal.loop.Scheduler;
import io.dueloop.internal.loop.Settings;
import io.dueloop.internal.loop.SimulatedLoop;
import io.dueloop.internal.loop.SoonHandle;
import io.dueloop.internal.loop.ThreadsafeHandle;
import io.dueloop.internal.loop.World;
import io.dueloop.internal.util.Jdk;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.util.ThreadNames;
import java.nio.channels.SelectableChannel;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An event loop in the manner of Python's asyncio. One thread runs callbacks, timers and socket I/O
 * in a defined order, so the code on it needs no locks.
 *
 * <pre>{@code
 * try (EventLoop loop = EventLoop.create()) {
 *   loop.callLater(Duration.ofSeconds(1), () -> System.out.println("second"));
 *   loop.callSoon(() -> System.out.println("first"));
 *   loop.runUntilIdle();
 * }
 * }</pre>
 *
 * <p><b>Order.</b> Each iteration polls I/O, takes the hand-offs from other threads, takes the due
 * timers, and then runs all that is ready, first in first out. What those callbacks schedule waits
 * for the next iteration. A timer never runs early; it runs late if a callback hogs the loop.
 *
 * <p><b>Threads.</b> A loop belongs to the thread that built it, and then to the last that ran it.
 * A method marked <i>owner only</i> may be called by that thread and by code on the loop, and
 * throws {@link IllegalStateException} elsewhere. Any thread may call the other methods.
 *
 * <p><b>Failures.</b> What a callback throws goes to the {@linkplain Builder#exceptionHandler
 * exception handler}, and the loop goes on. Only a {@link VirtualMachineError} other than a stack
 * overflow ends the run. Scheduling on a closed loop throws {@link RejectedExecutionException}.
 */
public final class EventLoop implements Executor, AutoCloseable {

  static {
    Engine.setLookup(loop -> loop.engine);
    SimulatedLoop.setFactory((builder, world) -> builder.build(builder.chooseName(), world));
  }

  final Engine engine;
  private final Scheduler scheduler;
  private final @Nullable TaskThreads taskThreads;

  private EventLoop(Settings settings, @Nullable TaskThreads taskThreads) {
    this.taskThreads = taskThreads;
    engine = new Engine(this, settings);
    scheduler = engine.scheduler;
  }

  /** A loop with the default settings, owned by the calling thread. */
  public static EventLoop create() {
    return builder().build();
  }

  /** A builder with the default settings. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * The loop that runs the calling code.
   *
   * @throws IllegalStateException if no loop does
   */
  public static EventLoop current() {
    Engine engine = CurrentLoop.get();
    if (engine == null) {
      throw new IllegalStateException(
          "No event loop runs this code on "
              + ThreadNames.describe(Thread.currentThread())
              + ". Call this inside Async.run(() -> ...), or from any other task or callback."
              + " If the method can take a loop, pass it one.");
    }
    return engine.loop;
  }

  /** Runs a callback in the next iteration, after those scheduled before it. Owner only. */
  public Handle callSoon(Runnable callback) {
    SoonHandle handle = new SoonHandle(scheduler.ownership, scheduler.accept("callSoon", callback));
    scheduler.ready.add(handle);
    return handle;
  }

  /** {@link #callAt} the present time plus {@code delay}, saturating. Owner only. */
  public TimerHandle callLater(Duration delay, Runnable callback) {
    return schedule("callLater", scheduler.time.after(delay), callback);
  }

  /**
   * Runs a callback once {@link #time} has reached {@code when}. Timers run by deadline, even a
   * past one, and equal deadlines in the order of scheduling. {@link Long#MAX_VALUE} never comes.
   * Owner only.
   *
   * @param when nanoseconds of {@link #time}, and not of {@link System#nanoTime}
   */
  public TimerHandle callAt(long when, Runnable callback) {
    return schedule("callAt", when, callback);
  }

  private OneShotTimer schedule(String method, long when, Runnable callback) {
    OneShotTimer timer = new OneShotTimer(scheduler, scheduler.accept(method, callback));
    scheduler.timers.add(timer, when);
    return timer;
  }

  /**
   * Runs a callback after each {@code period} from now, until cancelled. It keeps its beat, skips
   * missed ticks and goes on after a throw. Owner only.
   *
   * @throws IllegalArgumentException if the period is zero or less
   */
  public TimerHandle callEvery(Duration period, Runnable callback) {
    return callEvery(period, MissedTicks.SKIP, callback);
  }

  /** As {@link #callEvery(Duration, Runnable)}, with a choice of what to do about missed ticks. */
  public TimerHandle callEvery(Duration period, MissedTicks missed, Runnable callback) {
    return callEvery(Require.given(period, "period"), period, missed, callback);
  }

  /**
   * Runs a callback after {@code first} and then after each {@code period}, until cancelled. It
   * goes on after a throw. Owner only.
   *
   * @throws IllegalArgumentException if the period is zero or less
   */
  public TimerHandle callEvery(
      Duration first, Duration period, MissedTicks missed, Runnable callback) {
    PeriodicTimer periodic =
        new PeriodicTimer(
            scheduler,
            Nanos.positive(period, "period"),
            Require.given(missed, "missed"),
            scheduler.accept("callEvery", callback));
    periodic.rescheduleAfter(Require.given(first, "first"));
    return periodic;
  }

  /**
   * Runs a callback once the wall clock shows {@code when}, and follows a step of that clock within
   * a second. For that, the loop wakes twice a second while it has any such timer. Equal instants
   * run in the order of scheduling. Owner only.
   */
  public Handle callAtWallClock(Instant when, Runnable callback) {
    Require.given(when, "when");
    WallClockTimer timer =
        new WallClockTimer(scheduler, scheduler.accept("callAtWallClock", callback));
    timer.set(when);
    return timer;
  }

  /**
   * Runs a callback in each iteration in which the channel can be read or has a connection to
   * accept, until the handle is cancelled or the channel closed. It cancels the channel's previous
   * reader. Owner only.
   *
   * @throws IllegalArgumentException if the channel is blocking, closed or only for writing
   */
  public Handle addReader(SelectableChannel channel, Runnable callback) {
    return engine.channels.addReader(channel, scheduler.accept("addReader", callback));
  }

  /**
   * Runs a callback in each iteration in which the channel can be written or can finish connecting,
   * until the handle is cancelled or the channel closed. It cancels the channel's previous writer.
   * Owner only.
   *
   * @throws IllegalArgumentException if the channel is blocking, closed or only for reading
   */
  public Handle addWriter(SelectableChannel channel, Runnable callback) {
    return engine.channels.addWriter(channel, scheduler.accept("addWriter", callback));
  }

  /** As {@link #callSoon}, from any thread. The handle, too, works from any thread. */
  public Handle callSoonThreadsafe(Runnable callback) {
    ThreadsafeHandle handle = new ThreadsafeHandle(scheduler.prepare(callback));
    scheduler.submit("callSoonThreadsafe", handle);
    return handle;
  }

  /**
   * As {@link #callSoonThreadsafe} without a handle, and so the cheapest way to schedule. Either
   * this throws or the callback runs, during {@link #close} at the latest. There is no limit on how
   * many callbacks may wait.
   *
   * <p>On a loop that has stopped, the callback waits for the next run, or for {@link #close}.
   */
  @Override
  public void execute(Runnable callback) {
    scheduler.submit("execute", scheduler.prepare(callback));
  }

  /**
   * A new view of this loop for code that wants the JDK's interface. Any thread may use it. Its
   * delays are on the loop's clock, and its work runs as callbacks, which must not block.
   *
   * <p>It has the default policies of {@link java.util.concurrent.ScheduledThreadPoolExecutor},
   * but:
   *
   * <ul>
   *   <li>neither cancelling nor {@code shutdownNow} interrupts work that is running;
   *   <li>waiting on the loop for an unfinished future, or for termination, throws {@link
   *       IllegalStateException};
   *   <li>on a thread that was not made by {@link #start}, work that leaves the interrupt flag set
   *       stops the run;
   *   <li>what a command given to {@code execute} throws goes to the exception handler.
   * </ul>
   *
   * <p>Shutting it down affects only this view. Closing the loop shuts it down, and cancels the
   * futures that still wait for their time.
   */
  public ScheduledExecutorService asScheduledExecutor() {
    return engine.views.add();
  }

  /**
   * Runs the loop on the calling thread, which becomes its owner, until {@link #stop}. Interrupting
   * the thread acts as a stop, and leaves the flag set. The loop may be run again afterwards.
   *
   * <p>An interrupt counts if the flag is still set at the end of the iteration. With carried
   * tasks, it may count even if a callback clears the flag.
   *
   * @throws IllegalStateException if the loop is running or closed, or the caller is on a loop
   */
  public void runForever() {
    engine.lifecycle.run("runForever", RunMode.FOREVER);
  }

  /**
   * As {@link #runForever}, but also returns when the loop is idle: no callback, timer or watched
   * channel is left, and it expects no result from another thread or process. It expects one during
   * {@code Async.toThread}, while a child process runs, and while a task awaits a {@code
   * CompletionStage}, a publisher, a blocking stream or a signal. A timer whose deadline never
   * comes does not count.
   */
  public void runUntilIdle() {
    engine.lifecycle.run("runUntilIdle", RunMode.UNTIL_IDLE);
  }

  /**
   * As {@link #runForever}, but also returns once {@code duration} has passed on the loop's clock,
   * and all that was due by then has run, with its follow-ups. An endless chain of follow-ups is
   * left queued after 100 iterations and 100 ms, or after a million iterations.
   */
  public void runFor(Duration duration) {
    long end = Nanos.plus(time(), Nanos.notNegative(duration, "duration"));
    engine.lifecycle.run("runFor", new RunMode.Until(end));
  }

  /** As {@link #runForever}, for one iteration that never waits: for a host's frame loop. */
  public void runOnce() {
    engine.lifecycle.run("runOnce", RunMode.ONCE);
  }

  /**
   * Calls {@link #runForever} on a new non-daemon thread with the loop's name. That thread owns the
   * loop by the time this returns.
   *
   * <p>If an error ends that run, the exception handler is told and the loop {@linkplain #close()
   * closes}. If an interrupt ends it, the handler is told, and the loop stays open as after {@link
   * #stop}. If a signal ends the JVM while the loop runs, it is closed after all shutdown hooks.
   *
   * @return this loop
   */
  public EventLoop start() {
    engine.lifecycle.start();
    return this;
  }

  /**
   * Ends the run once its present iteration has finished. If the loop is not running, the next run
   * makes one iteration that does not wait.
   */
  public void stop() {
    engine.lifecycle.stop();
  }

  /**
   * {@link #close(Duration)} with the {@linkplain Builder#shutdownGrace grace period} of the
   * builder.
   */
  @Override
  public void close() {
    close(engine.shutdownGrace);
  }

  /**
   * Closes the loop for good, and waits for that. It refuses new work from other threads, runs the
   * hand-offs that it has accepted, cancels the tasks and iterates until they have ended. Then it
   * cancels all other callbacks and closes the channels that it watches. A running loop does this
   * on its own thread, after its present iteration. Closing again does no harm.
   *
   * <p>The grace period runs out on the loop's clock or in real time, whichever is first. Tasks
   * that outlast it are abandoned once none has ended for 1,000 iterations or half a second.
   *
   * @param grace how long tasks may take to end; after it, every await throws
   * @return true if every task ended in time; false also if a callback kept the loop from closing
   *     for a second longer than that, in which case it closes when the callback returns
   * @throws IllegalStateException if called from code on this loop
   */
  public boolean close(Duration grace) {
    return engine.lifecycle.close(Nanos.notNegative(grace, "grace")).getAsBoolean();
  }

  /** Nanoseconds on the loop's clock since the loop was built. It never decreases. */
  public long time() {
    return scheduler.time.now();
  }

  /** Whether the calling code is a callback or a task that this loop is running. */
  public boolean inLoop() {
    return scheduler.ownership.inLoop();
  }

  /** Whether a thread is running the loop. */
  public boolean isRunning() {
    return engine.lifecycle.isRunning();
  }

  /** Whether the loop is closed, and refuses all scheduling. */
  public boolean isClosed() {
    return scheduler.closed;
  }

  /** Switches {@linkplain Builder#debug debug mode} for what is scheduled and run from now on. */
  public void setDebug(boolean on) {
    scheduler.debug = on;
  }

  /** Whether the loop is in debug mode. */
  public boolean isDebug() {
    return scheduler.debug;
  }

  /** The loop's counters. This returns at once, even while the loop is blocked. */
  public LoopStats stats() {
    return StatsSnapshot.of(engine);
  }

  /** The kind of thread that this loop's tasks run on. */
  public TaskThreads taskThreads() {
    return taskThreads != null ? taskThreads : TaskThreads.fastest();
  }

  /** The name that reports, and the thread of {@link #start}, go by. */
  public String name() {
    return engine.name;
  }

  @Override
  public String toString() {
    return engine.toString();
  }

  /**
   * The settings of a loop. Use a builder from one thread at a time; it can build many loops. No
   * method suspends.
   */
  public static final class Builder {
    private static final AtomicLong UNNAMED = new AtomicLong();

    private @Nullable String name;
    private LoopClock clock = LoopClock.system();
    private boolean debug = Boolean.getBoolean("dueloop.debug");
    private Consumer<LoopFailure> exceptionHandler = FailureReport::log;
    private long stallThresholdNanos;
    private @Nullable LoopObserver observer;
    private long spinNanos;
    private Propagation propagation = Propagation.NONE;
    private @Nullable Duration shutdownGrace;
    private @Nullable TaskThreads taskThreads;
    private @Nullable Function<? super EventLoop, ? extends Poller> poller;

    private Builder() {}

    /** Names the loop in reports. The default is "dueloop-" and a number. */
    public Builder name(String name) {
      this.name = Require.given(name, "name");
      return this;
    }

    /** Sets the clock. The default is {@link LoopClock#system}; tests use {@link VirtualClock}. */
    public Builder clock(LoopClock clock) {
      this.clock = Require.given(clock, "clock");
      return this;
    }

    /**
     * In debug mode, the loop records where each callback was scheduled, for its reports, which
     * costs microseconds for each, and its default stall threshold is lower. The default is the
     * system property {@code dueloop.debug}.
     */
    public Builder debug(boolean on) {
      debug = on;
      return this;
    }

    /**
     * Sets who hears, on the loop, of exceptions that nobody caught. The default logs them to the
     * {@link System.Logger} named "io.dueloop", as also happens when the handler itself throws.
     */
    public Builder exceptionHandler(Consumer<? super LoopFailure> handler) {
      exceptionHandler = Require.given(handler, "handler")::accept;
      return this;
    }

    /** Sets who hears of stalls and lag. The default logs them, at a limited rate. */
    public Builder observer(LoopObserver observer) {
      this.observer = Require.given(observer, "observer");
      return this;
    }

    /**
     * Sets for how much real time one callback, or one iteration, may keep the loop before that is
     * reported. The default is 100 ms in debug mode, and 1 second otherwise.
     */
    public Builder stallThreshold(Duration threshold) {
      stallThresholdNanos = Nanos.positive(threshold, "threshold");
      return this;
    }

    /**
     * Makes the loop spin, not sleep, for this long before each deadline, which trades CPU time for
     * punctuality. About 200 microseconds cover a wake-up on Linux. It also keeps the loop from
     * waking less often while timers come in crowds. The default is zero, with which the loop spins
     * only when a sleep overran by less than usual.
     */
    public Builder spinBeforeDeadline(Duration spin) {
      spinNanos = Nanos.notNegative(spin, "spin");
      return this;
    }

    /**
     * Replaces the default poller. The factory is called once for each loop, while that is being
     * built: it may keep the loop, but must not call it yet. The loop closes its poller.
     */
    public Builder poller(Function<? super EventLoop, ? extends Poller> factory) {
      poller = Require.given(factory, "factory");
      return this;
    }

    /**
     * Sets the kind of thread that tasks run on. The default is the fastest that is available.
     *
     * @throws IllegalArgumentException if this JVM does not offer that kind
     */
    public Builder taskThreads(TaskThreads kind) {
      if (!Require.given(kind, "kind").isAvailable()) {
        throw new IllegalArgumentException(
            kind
                + " task threads need Java 21 or later"
                + (kind == TaskThreads.CARRIED ? " with " + Jdk.carryingFlag() : "")
                + ". Leave the kind unset to get the fastest that this JVM offers.");
      }
      taskThreads = kind;
      return this;
    }

    /**
     * Carries a context, such as a trace, a deadline or the MDC, along with the work. For
     * OpenTelemetry or gRPC, pass {@code work -> Context.current().wrap(work)}.
     *
     * <p>{@code capture} is called wherever work is handed to the loop, or from it to another
     * thread, and on the thread that hands it over. What it returns runs around that work, maybe
     * many times, and must run it once each time, on the calling thread. A server's handlers and
     * protocols get the context of {@code listen}, and a rescheduled timer keeps its first.
     *
     * <p>Each call adds a capture. The first one's wrapper is the outermost.
     *
     * <p>The returned {@code Runnable} may be called from within itself, so keep the values that it
     * restores in local variables. If {@code capture} throws, the caller that was handing work over
     * gets the exception, and nothing is scheduled. A task's exception passes through the wrapper,
     * and reaches the task's awaiters even if the wrapper catches it.
     */
    public Builder propagate(UnaryOperator<Runnable> capture) {
      propagation = propagation.and(Require.given(capture, "capture"));
      return this;
    }

    /**
     * Sets how long tasks may take to clean up: in {@link EventLoop#close()}, and after {@code
     * Async.run} or a {@code LoopService} has cancelled its main task. After a signal, the caller
     * of {@code Async.run} has at least as long again to unwind.
     *
     * <p>The default is 5 seconds. For a main task, they count from when the loop's servers have
     * drained, in {@code serveForever(grace)} or {@code shutdown(grace)}. A period that is set here
     * counts from the cancellation, and so bounds the drain too.
     *
     * @throws IllegalArgumentException if it is negative
     */
    public Builder shutdownGrace(Duration grace) {
      shutdownGrace = Duration.ofNanos(Nanos.notNegative(grace, "grace"));
      return this;
    }

    /** A new loop, owned by the calling thread. Close it when done: it holds a selector. */
    public EventLoop build() {
      return build(chooseName());
    }

    boolean hasVirtualClock() {
      return clock instanceof VirtualClock;
    }

    String chooseName() {
      if (name != null) {
        return name;
      }
      World world = World.ofCaller();
      return world != null ? world.nextLoopName() : "dueloop-" + UNNAMED.incrementAndGet();
    }

    EventLoop build(String chosen) {
      World world = World.ofCaller();
      if (world != null) {
        return world.addLoop(copyForHost().name(chosen));
      }
      if (Thread.currentThread() instanceof World.Runner) {
        throw World.refusal("A loop outside any host", "Create it in a host's code.");
      }
      return build(chosen, null);
    }

    /**
     * Without the clock and the exception handler, which are the host's. The kind of task thread
     * and debug mode pass on from the calling loop, so that what a scenario sets holds for all.
     */
    private Builder copyForHost() {
      Engine caller = CurrentLoop.get();
      Builder copy = new Builder();
      copy.debug = debug || (caller != null && caller.loop.isDebug());
      copy.taskThreads =
          taskThreads != null || caller == null ? taskThreads : caller.loop.taskThreads;
      copy.stallThresholdNanos = stallThresholdNanos;
      copy.observer = observer;
      copy.propagation = propagation;
      copy.shutdownGrace = shutdownGrace;
      copy.poller = poller;
      return copy;
    }

    private EventLoop build(String chosen, @Nullable World world) {
      Consumer<LoopFailure> handler = exceptionHandler;
      return new EventLoop(
          new Settings(
              chosen,
              clock,
              clock instanceof VirtualClock virtual ? virtual.time : null,
              debug,
              (message, error, frames) -> handler.accept(new FailureReport(message, error, frames)),
              stallThresholdNanos,
              observer == null ? null : new ObserverAdapter(observer),
              spinNanos,
              poller,
              propagation,
              shutdownGrace,
              world),
          taskThreads);
    }
  }
}
