package io.dueloop;

import io.dueloop.internal.CallSite;
import io.dueloop.internal.Job;
import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.TaskLifecycle;
import io.dueloop.internal.TraceSink;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A loop as the packages above it see it, and the state that only they bring about. */
final class EngineAccess extends LoopAccess {
  private final Engine engine;
  private final EventLoop front;
  private final Set<Runnable> closeHooks = new LinkedHashSet<>();
  private int outsideWork;
  private int timeHolds;
  private int closeBlockers;
  private boolean graceOver;
  private boolean finished;

  EngineAccess(Engine engine, EventLoop front) {
    this.engine = engine;
    this.front = front;
  }

  @Override
  public EventLoop loop() {
    return front;
  }

  @Override
  public void check(String method) {
    engine.ownership.check(method);
  }

  @Override
  public void checkMaySchedule(String method) {
    engine.checkMaySchedule(method);
  }

  @Override
  public void enqueue(Runnable entry) {
    if (!engine.ownership.inLoop()) {
      if (finished) {
        return;
      }
      engine.inbox.drainTo(engine.ready);
    }
    engine.ready.add(entry);
  }

  @Override
  public void enqueueThreadsafe(Runnable entry) {
    if (engine.ownership.inLoop()) {
      engine.ready.add(entry);
    } else {
      engine.inbox.offer(entry);
    }
  }

  @Override
  public void addOutsideWork(int delta, boolean holdsVirtualTime) {
    outsideWork += delta;
    timeHolds += holdsVirtualTime ? delta : 0;
  }

  @Override
  public void addCloseBlocker(int delta) {
    closeBlockers += delta;
  }

  @Override
  public boolean isClosing() {
    return engine.closing;
  }

  @Override
  public void releaseClosedChannels() {
    if (!finished) {
      engine.channels.releaseClosed();
    }
  }

  @Override
  public void addCloseHook(Runnable hook) {
    closeHooks.add(hook);
  }

  @Override
  public void removeCloseHook(Runnable hook) {
    closeHooks.remove(hook);
  }

  @Override
  public boolean isGraceOver() {
    return graceOver;
  }

  @Override
  public void report(String what, Throwable error, @Nullable CallSite site) {
    engine.failures.report(what, error, CallSite.framesOf(site));
  }

  @Override
  public void runForever(String method, Runnable first) {
    engine.lifecycle.run(method, first, RunMode.FOREVER);
  }

  @Override
  public boolean replaceTraceSink(@Nullable TraceSink expected, @Nullable TraceSink next) {
    return engine.iteration.replaceTraceSink(expected, next);
  }

  @Override
  public void checkSuspend() {
    engine.channels.beforeSuspend();
  }

  @Override
  public void passBaton(Thread thread) {
    engine.ownership.passBaton(thread);
  }

  @Override
  public <T extends Job> @Nullable T takeNextIf(Class<T> type) {
    return engine.iteration.takeNextIf(type);
  }

  boolean hasOutsideWork() {
    return outsideWork > 0;
  }

  boolean hasCloseBlocker() {
    return closeBlockers > 0;
  }

  boolean holdsVirtualTime() {
    return timeHolds > 0;
  }

  int liveTasks() {
    TaskLifecycle tasks = taskLifecycle();
    return tasks == null ? 0 : tasks.liveTasks();
  }

  void withTasks(Consumer<TaskLifecycle> action) {
    TaskLifecycle tasks = taskLifecycle();
    if (tasks != null) {
      action.accept(tasks);
    }
  }

  void endGrace() {
    graceOver = true;
  }

  /** Hands over the hooks, each of them once. */
  List<Runnable> takeCloseHooks() {
    List<Runnable> taken = List.copyOf(closeHooks);
    closeHooks.clear();
    return taken;
  }

  void finish() {
    finished = true;
  }
}
