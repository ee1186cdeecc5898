package io.dueloop.internal.loop;
import io.dueloop.ObserverAdapter;
import io.dueloop.Poller;
import io.dueloop.LoopObserver;
import io.dueloop.EventLoop;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.executor.ExecutorViews;
import io.dueloop.internal.thread.HeapRoom;
import io.dueloop.internal.thread.TaskThread;
import io.dueloop.internal.timer.Lateness;
import io.dueloop.internal.timer.Overdue;
import io.dueloop.internal.watchdog.Culprit;
import io.dueloop.internal.watchdog.Sampler;
import io.dueloop.internal.watchdog.StallLog;
import io.dueloop.internal.watchdog.WatchedLoop;
import java.nio.channels.spi.SelectorProvider;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Builds the parts of one loop, and gives each the others that it uses. Only the classes that drive
 * the whole loop know the engine.
 */
final class Engine {
  final String name;
  final Duration shutdownGrace;
  final Scheduler scheduler;
  final StopRequest stop;
  final PendingWork pending = new PendingWork();
  final FailureReporter failures;
  final Sampler sampler;
  final Lateness lateness;
  final ExecutorViews views;
  final Poller poller;
  final Channels channels;
  final Iteration iteration;
  final Lifecycle lifecycle;
  final EngineAccess access;
  private final IdleWait idleWait;

  Engine(EventLoop front, Settings settings) {
    name = settings.name();
    shutdownGrace = settings.shutdownGrace();
    scheduler = new Scheduler(settings, this::alarm);
    stop = new StopRequest(scheduler.inbox);
    failures = new FailureReporter(name, settings.exceptionHandler());
    LoopObserver observer = settings.observer();
    sampler =
        new Sampler(
            name,
            new Watched(),
            settings.stallThresholdNanos(),
            observer != null ? new ObserverAdapter(observer) : new StallLog(toString()));
    lateness = new Lateness(scheduler.timers, scheduler.ready, sampler.stalls()::timerWasLate);
    views = new ExecutorViews(scheduler, failures::callbackThrew);
    poller = newPoller(front, settings);
    channels = new Channels(scheduler, failures, poller);
    idleWait =
        new IdleWait(
            scheduler, channels, pending, stop, lateness, sampler.busyTime(), settings.spinNanos());
    iteration =
        new Iteration(scheduler, channels, idleWait, lateness, sampler, failures, this::idle);
    lifecycle = new Lifecycle(this);
    access = new EngineAccess(this, front);
    channels.attach(iteration::runInPoll);
  }

  private static Poller newPoller(EventLoop front, Settings settings) {
    World world = settings.world();
    Function<? super EventLoop, ? extends Poller> chosen = settings.poller();
    if (chosen != null) {
      Supplier<Poller> factory = () -> requireNonNull(chosen.apply(front), "The poller is null.");
      return world != null ? world.openPoller(factory, poller -> poller::close) : factory.get();
    }
    return new SelectorPoller(world != null ? world.provider() : SelectorProvider.provider());
  }

  private void idle() {
    TaskLifecycle tasks = access.taskLifecycle();
    if (tasks != null) {
      tasks.idle();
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
      Thread holder = scheduler.ownership.holder();
      // A class that fails to initialize in a full heap stays broken, so a report waits for room.
      if (entry == null || holder == null || !HeapRoom.isAvailable()) {
        return null;
      }
      StackTraceElement[] frames = holder.getStackTrace();
      return TaskThread.awaitsCarrier(holder, frames)
          ? Culprit.busyCarriers(entry, frames)
          : Culprit.of(entry, frames, Iteration.class, channels.pollerType());
    }

    @Override
    public void lookForDeadlock(int position) {
      TaskLifecycle tasks = access.taskLifecycle();
      Thread holder = scheduler.ownership.holder();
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
