package io.dueloop;

import io.dueloop.internal.CallSite;
import io.dueloop.internal.Host;
import io.dueloop.internal.Job;
import io.dueloop.internal.Probe;
import io.dueloop.internal.Tenant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A loop as the packages above it see it, and the state that only they bring about. */
final class EngineHost extends Host {
  private final Engine engine;
  private final EventLoop front;
  private final Set<Runnable> closeHooks = new LinkedHashSet<>();
  private int outsideWork;
  private int timeHolds;
  private int lingering;
  private boolean graceOver;
  private boolean finished;

  EngineHost(Engine engine, EventLoop front) {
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
  public void admit(String method) {
    engine.admit(method);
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
  public void handIn(Runnable entry) {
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
  public void addLingering(int delta) {
    lingering += delta;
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
  public boolean replaceProbe(@Nullable Probe expected, @Nullable Probe next) {
    return engine.iteration.replaceProbe(expected, next);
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
  public <T extends Job> @Nullable T relay(Class<T> type) {
    return engine.iteration.relay(type);
  }

  boolean hasOutsideWork() {
    return outsideWork > 0;
  }

  boolean hasLingering() {
    return lingering > 0;
  }

  boolean holdsVirtualTime() {
    return timeHolds > 0;
  }

  int liveTasks() {
    Tenant tasks = tenant();
    return tasks == null ? 0 : tasks.liveTasks();
  }

  void withTenant(Consumer<Tenant> action) {
    Tenant tasks = tenant();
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
