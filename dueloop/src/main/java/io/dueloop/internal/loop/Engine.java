package io.dueloop.internal.loop;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.Poller;
import io.dueloop.internal.executor.ExecutorViews;
import io.dueloop.internal.job.CallSite;
import io.dueloop.internal.job.Propagation;
import io.dueloop.internal.queue.Ownership;
import io.dueloop.internal.timer.Lateness;
import io.dueloop.internal.timer.Overdue;
import io.dueloop.internal.util.Chain;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.watchdog.Culprit;
import io.dueloop.internal.watchdog.Sampler;
import io.dueloop.internal.watchdog.StallListener;
import io.dueloop.internal.watchdog.StallLog;
import io.dueloop.internal.watchdog.WatchedLoop;
import java.nio.channels.SelectableChannel;
import java.nio.channels.spi.SelectorProvider;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One loop, behind its {@link EventLoop}. It builds the loop's parts, and offers the packages above
 * it what the public API does not. Unless a member says otherwise, only the loop's owner may use
 * it, and that is not checked.
 */
public final class Engine {
  private static final Duration DEFAULT_GRACE = Duration.ofSeconds(5);

  private static volatile @Nullable Function<EventLoop, Engine> lookup;

  // Any thread may read these.
  public final EventLoop loop;
  public final String name;
  public final Duration shutdownGrace;
  public final Propagation propagation;

  /** The simulation that the loop lives in, or null for the real world. */
  public final @Nullable World world;

  public final Scheduler scheduler;
  public final Ownership ownership;
  public final StopRequest stop;
  public final PendingWork pending = new PendingWork();
  public final Sampler sampler;
  public final Lateness lateness;
  public final ExecutorViews views;
  public final Channels channels;
  public final Iteration iteration;
  public final Lifecycle lifecycle;
  public final Drains drains;

  /** Each is removed and called as the present run ends. Only the owner may use the chain. */
  public final Chain<RunEndHook> runEndHooks = new Chain<>();

  final FailureReporter failures;
  private final IdleWait idleWait;
  private final BooleanSupplier willIterateAgain;
  private final Map<Class<?>, Object> shared = new HashMap<>();
  private final Set<Runnable> closeHooks = new LinkedHashSet<>();
  private volatile @Nullable TaskLifecycle taskLifecycle;
  private boolean releaseAfterRun;

  /** {@link Shutdown} sets these two. */
  boolean graceOver;

  boolean finished;

  public Engine(EventLoop front, Settings settings) {
    loop = front;
    propagation = settings.propagation();
    world = settings.world();
    name = settings.name();
    Duration chosenGrace = settings.shutdownGrace();
    shutdownGrace = chosenGrace != null ? chosenGrace : DEFAULT_GRACE;
    scheduler = new Scheduler(settings, this::alarm);
    drains = new Drains(scheduler.time, chosenGrace != null ? 0 : DEFAULT_GRACE.toNanos());
    ownership = scheduler.ownership;
    stop = new StopRequest(scheduler.inbox);
    failures = new FailureReporter(name, settings.exceptionHandler());
    StallListener observer = settings.observer();
    sampler =
        new Sampler(
            name,
            new Watched(),
            settings.stallThresholdNanos(),
            observer != null ? observer : new StallLog(toString()));
    lateness = new Lateness(scheduler.timers, scheduler.ready, sampler.stalls()::timerWasLate);
    views = new ExecutorViews(scheduler, failures::callbackThrew);
    channels = new Channels(scheduler, failures, newPoller(front, settings));
    idleWait =
        new IdleWait(
            scheduler, channels, pending, stop, lateness, sampler.busyTime(), settings.spinNanos());
    iteration =
        new Iteration(
            scheduler,
            channels,
            idleWait,
            lateness,
            sampler,
            failures,
            () -> withTasks(TaskLifecycle::idle));
    lifecycle = new Lifecycle(this);
    willIterateAgain = lifecycle::willIterateAgain;
    channels.attach(iteration::runInPoll);
  }

  /** Called once, as {@link EventLoop} is initialized. It keeps its engine out of the API. */
  public static void setLookup(Function<EventLoop, Engine> engineOf) {
    lookup = engineOf;
  }

  /** From any thread. */
  public static Engine of(EventLoop loop) {
    Require.given(loop, "loop");
    return requireNonNull(lookup).apply(loop);
  }

  private static Poller newPoller(EventLoop front, Settings settings) {
    World world = settings.world();
    Function<? super EventLoop, ? extends Poller> chosen = settings.poller();
    if (chosen != null) {
      Supplier<Poller> factory = () -> requireNonNull(chosen.apply(front), "The poller is null.");
      return world != null ? world.openPoller(factory, poller -> poller::close) : factory.get();
    }
    return new SelectorPoller(world != null ? world.pollerProvider() : SelectorProvider.provider());
  }

  /** From any thread: throws unless the caller is the owner, or the loop is closed. */
  public void check(String method) {
    ownership.check(method);
  }

  /** From any thread: throws unless the caller may schedule. */
  public void checkMaySchedule(String method) {
    scheduler.checkMaySchedule(method);
  }

  /** Adds to the ready queue. Once the loop has finished closing, the entry is dropped. */
  public void enqueue(Runnable entry) {
    if (!ownership.inLoop()) {
      if (finished) {
        return;
      }
      scheduler.enterBetweenRuns();
    }
    scheduler.ready.add(entry);
  }

  /**
   * From any thread: queues the result of outside work, which is welcome while the loop closes.
   * Once it is closed, the entry is dropped.
   */
  public void enqueueThreadsafe(Runnable entry) {
    scheduler.enqueueThreadsafe(entry);
  }

  /** See {@link Iteration#peekNext}. */
  public @Nullable Runnable peekNext() {
    return iteration.peekNext(willIterateAgain);
  }

  /** Tells the exception handler. */
  public void report(String what, Throwable error, @Nullable CallSite site) {
    failures.report(what, error, CallSite.framesOf(site));
  }

  /** The loop's one object of a class, made at the first call. */
  public <T> T shared(Class<T> type, Supplier<T> factory) {
    return type.cast(shared.computeIfAbsent(type, absent -> factory.get()));
  }

  // Tasks.

  /** From any thread: the loop's tasks, if it ever had any. */
  public @Nullable TaskLifecycle taskLifecycle() {
    return taskLifecycle;
  }

  /** From any thread: the loop's tasks, set up at the first call. */
  public synchronized TaskLifecycle taskLifecycle(Function<Engine, TaskLifecycle> factory) {
    TaskLifecycle present = taskLifecycle;
    if (present == null) {
      present = factory.apply(this);
      taskLifecycle = present;
    }
    return present;
  }

  /** From any thread. */
  public int liveTasks() {
    TaskLifecycle tasks = taskLifecycle;
    return tasks == null ? 0 : tasks.liveTasks();
  }

  void withTasks(Consumer<TaskLifecycle> action) {
    TaskLifecycle tasks = taskLifecycle;
    if (tasks != null) {
      action.accept(tasks);
    }
  }

  // Simulation.

  /** From any thread: where the loop's sockets come from. */
  public SelectorProvider provider() {
    return world != null ? world.provider() : SelectorProvider.provider();
  }

  /** From any thread: throws if the loop lives in a simulation, which {@code what} would escape. */
  public void refuseInSimulation(String what) {
    if (world != null) {
      throw World.refusal(what, "Put it behind an interface, and give the simulated host a fake.");
    }
  }

  /** From any thread: throws if the loop lives in a simulation, and the channel does not. */
  public void refuseRealSocket(SelectableChannel channel) {
    if (world != null && channel.provider() != world.provider()) {
      throw World.refusal(
          "A socket that this host has not opened",
          "Use Net.connect or Net.listen with an address.");
    }
  }

  /** From any thread: whether the loop runs in virtual time, where every run must be the same. */
  public boolean hasVirtualClock() {
    return scheduler.time.virtual() != null || world != null;
  }

  // Closing.

  /** Whether the loop has begun to close. */
  public boolean isClosing() {
    return scheduler.closing;
  }

  /** Whether the loop is closing and its tasks have used up their grace, so every await throws. */
  public boolean isGraceOver() {
    return graceOver;
  }

  /** Has {@code hook} run once as the loop closes, after its tasks have ended. */
  public void addCloseHook(Runnable hook) {
    closeHooks.add(hook);
  }

  public void removeCloseHook(Runnable hook) {
    closeHooks.remove(hook);
  }

  /** Hands over the hooks, each of them once. */
  List<Runnable> takeCloseHooks() {
    List<Runnable> taken = List.copyOf(closeHooks);
    closeHooks.clear();
    return taken;
  }

  /** The kernel gets a closed channel back at the next poll. This brings that poll forward. */
  public void releaseClosedChannels() {
    if (!finished) {
      channels.releaseClosed();
    }
  }

  /** Has closed channels released as the present run ends, which may be before its next poll. */
  public void releaseClosedChannelsAfterRun() {
    releaseAfterRun = true;
  }

  /**
   * It uses no lambda, since one that failed to link in a full heap would leave the loop claimed.
   */
  void runEnded() {
    TaskLifecycle tasks = taskLifecycle();
    if (tasks != null) {
      tasks.runEnded();
    }
    callRunEndHooks();
    if (releaseAfterRun) {
      releaseAfterRun = false;
      releaseClosedChannels();
    }
  }

  void callRunEndHooks() {
    for (RunEndHook hook; (hook = runEndHooks.pollFirst()) != null; ) {
      hook.runEnded();
    }
  }

  private void alarm() {
    idleWait.alarm();
  }

  @Override
  public String toString() {
    return scheduler.toString();
  }

  /** What the watchdog may see of this loop. */
  private final class Watched implements WatchedLoop {
    @Override
    public long iteration() {
      return iteration.count();
    }

    @Override
    public int position() {
      return iteration.position();
    }

    @Override
    public @Nullable Culprit culprit() {
      Runnable entry = iteration.running();
      Thread holder = ownership.holder();
      if (entry == null || holder == null) {
        return null;
      }
      return Culprit.of(entry, holder.getStackTrace(), Iteration.class, channels.pollerType());
    }

    @Override
    public void lookForDeadlock(int position) {
      TaskLifecycle tasks = taskLifecycle;
      Thread holder = ownership.holder();
      if (tasks != null && holder != null && iteration.running() != null) {
        tasks.heldUp(holder, () -> iteration.position() == position);
      }
    }

    @Override
    public Overdue overdue() {
      return lateness.overdue(scheduler.now());
    }

    @Override
    public boolean isDebug() {
      return scheduler.debug;
    }
  }
}
