package io.dueloop.task;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.TaskLifecycle;
import io.dueloop.internal.thread.Baton;
import io.dueloop.internal.thread.TaskThread;
import io.dueloop.internal.util.Spinner;
import io.dueloop.internal.util.StackRoom;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What the tasks and promises of one loop share, and their part in closing it. */
final class LoopTasks implements TaskLifecycle {
  final Engine engine;
  final EventLoop loop;
  final UnseenFailures unseen;
  final LiveTasks live = new LiveTasks();
  final WeakListeners weakListeners = new WeakListeners();
  final AwaitCycles cycles = new AwaitCycles();
  final Baton baton;

  /** For other threads that wait for an {@link ExportedFuture}. */
  final Spinner waiters = new Spinner();

  /** How many edges cancellations have followed. Tests hold it in proportion to the tasks. */
  long cancellationSteps;

  private final AtomicLong ids = new AtomicLong();
  private int cancelledByClose;
  private boolean finished;

  private LoopTasks(Engine engine) {
    this.engine = engine;
    this.loop = engine.loop;
    this.unseen = new UnseenFailures(engine);
    this.baton = new Baton(engine);
  }

  /** Any thread may call this. */
  static LoopTasks of(EventLoop loop) {
    Engine engine = Engine.of(loop);
    return engine.taskLifecycle() instanceof LoopTasks tasks
        ? tasks
        : (LoopTasks) engine.taskLifecycle(LoopTasks::new);
  }

  <T extends @Nullable Object> Task<T> spawn(@Nullable String name, Body<T, ?> body) {
    engine.checkMaySchedule("spawn");
    StackRoom.ensure();
    return new TaskState<>(this, name, body).start();
  }

  long nextId() {
    return ids.incrementAndGet();
  }

  TaskThread newThread(TaskState<?> task) {
    TaskThreads kind = loop.taskThreads();
    if (loop.isDebug()) {
      Diagnostics.adviseOnThreads(kind);
    }
    return switch (kind) {
      case CARRIED -> TaskThread.carried(task);
      case VIRTUAL -> TaskThread.virtual(task);
      case PLATFORM -> TaskThread.platform(task, task.name());
    };
  }

  void add(TaskState<?> task) {
    live.add(task);
  }

  void remove(TaskState<?> task) {
    live.remove(task);
    cancelledByClose -= task.cancelledByClose ? 1 : 0;
    unseen.reportUnreachable();
    weakListeners.removeCollected();
  }

  /** The task that has the baton. Other threads get a recent answer. */
  @Nullable TaskState<?> running() {
    return (TaskState<?>) baton.running();
  }

  boolean isFinished() {
    return finished;
  }

  @Override
  public int liveTasks() {
    return live.size();
  }

  @Override
  public @Nullable String describeRunning() {
    TaskState<?> task = running();
    return task == null ? null : task.describe();
  }

  @Override
  public void idle() {
    cycles.breakAll();
  }

  @Override
  public void heldUp(Thread holder, BooleanSupplier sameCallback) {
    LockDeadlock.lookFor(this, holder, sameCallback);
  }

  @Override
  public void runEnded() {
    baton.runEnded();
  }

  /**
   * Cancels each task once, since a second cancellation would cut its clean-up short. So a group's
   * children are left to the group, and tasks spawned by a clean-up wait until that has ended.
   */
  @Override
  public void cancelTasks() {
    if (cancelledByClose > 0) {
      return;
    }
    List<TaskState<?>> chosen =
        live.snapshot().stream().filter(task -> task.groupOwner == null).toList();
    chosen.forEach(task -> task.cancelledByClose = true);
    cancelledByClose = chosen.size();
    Cancellation.requestAll(this, chosen);
  }

  @Override
  public void unwindSurvivors() {
    List<TaskState<?>> survivors = live.snapshot();
    Diagnostics.reportSurvivors(survivors);
    for (TaskState<?> task : survivors) {
      task.requests().outermost().add(1);
      task.forceCancellation();
    }
  }

  @Override
  public void reportUnseenFailures(long before) {
    unseen.reportOlderThan(before);
  }

  @Override
  public void loopClosed() {
    finished = true;
    unseen.reportAll();
  }

  @Override
  public boolean isCallerCancelling() {
    TaskState<?> caller = running();
    return caller != null && caller.cancelling() > 0;
  }

  @Override
  public boolean isCallerATask() {
    engine.ownership.awaitTurn(true);
    return running() != null;
  }

  @Override
  public boolean isCallerAsNew() {
    TaskState<?> caller = running();
    return caller != null && engine.world == null && caller.isAsNew();
  }

  @Override
  public boolean isCallerWithin(Set<?> tasks) {
    for (TaskState<?> task = running(); task != null; task = task.groupOwner) {
      if (tasks.contains(task.handle)) {
        return true;
      }
    }
    return false;
  }
}
