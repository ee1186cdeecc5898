package io.dueloop.agent.internal.host;

import io.dueloop.agent.internal.hook.MonitorHooks;
import io.dueloop.agent.internal.hook.Snapshot;
import io.dueloop.agent.internal.hook.Strand;
import io.dueloop.agent.internal.rewrite.Rewriter;
import io.dueloop.sim.internal.run.Agent;
import io.dueloop.sim.internal.run.Boot;
import io.dueloop.sim.internal.run.ThreadReport;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.misc.MethodFinder;

/** The threads of one run, on all its hosts, which may meet at the monitors of shared classes. */
public final class RunThreads implements Agent.Threads {
  /** A thread that is still ready after so many is one that nothing can end. */
  private static final int MOST_UNWINDING_ROUNDS = 1_000;

  final Rewriter rewriter;
  private final List<BootThreads> boots = new ArrayList<>();
  private final List<Strand> atMonitors = new ArrayList<>();
  private final LockWatch locks = new LockWatch(this);

  public RunThreads(Rewriter rewriter) {
    this.rewriter = rewriter;
  }

  @Override
  public Agent.Guest boot(Boot boot) {
    BootThreads threads = new BootThreads(this, boot, boots.size());
    boots.add(threads);
    return threads;
  }

  /** A thread has stopped, and may have left a monitor to another. */
  void stepped(Strand strand) {
    if (MonitorHooks.waitsAtMonitor(strand)) {
      atMonitors.add(strand);
    }
    wakeSignalled();
    locks.stepped(strand);
  }

  boolean closesCycle(Object monitor) {
    return locks.closesCycle(monitor, atMonitors);
  }

  /** Of all boots, crashed ones included. */
  List<Strand> strands() {
    return boots.stream().flatMap(boot -> boot.strands().stream()).toList();
  }

  @Override
  public boolean hasMain(Class<?> type) {
    return MethodFinder.findMainMethod(type) != null;
  }

  @Override
  public void crashed() {
    strands().stream()
        .filter(Snapshot::waitsForLock)
        .map(strand -> BootThreads.of(strand).boot)
        .filter(boot -> !boot.isOver())
        .findFirst()
        .ifPresent(locks::lookSoon);
  }

  @Override
  public List<ThreadReport> report() {
    return ThreadReports.of(
        strands().stream()
            .filter(strand -> !BootThreads.of(strand).boot.isOver())
            .filter(strand -> !(strand.visible instanceof LoopStrand loop) || loop.isBusy())
            .map(Snapshot::new)
            .filter(thread -> !isSuspendedTask(thread))
            .toList());
  }

  /** Its loop's dump of tasks tells more about it. */
  private static boolean isSuspendedTask(Snapshot thread) {
    return thread.monitors.isEmpty()
        && thread.stack.stream()
            .map(StackTraceElement::getClassName)
            .filter(type -> !type.startsWith("java.") && !type.startsWith("jdk."))
            .limit(1)
            .anyMatch(type -> type.startsWith("io.dueloop.internal.thread."));
  }

  private void wakeSignalled() {
    int kept = 0;
    for (int i = 0; i < atMonitors.size(); i++) {
      Strand waiter = atMonitors.get(i);
      if (!MonitorHooks.wakeIfSignalled(waiter)) {
        atMonitors.set(kept++, waiter);
      }
    }
    atMonitors.subList(kept, atMonitors.size()).clear();
  }

  /** It is about to run, so it waits at no monitor. */
  void mounting(Strand strand) {
    atMonitors.remove(strand);
  }

  @Override
  public void unwind() {
    List<Strand> left = strands();
    left.forEach(Strand::doom);
    // Those that were preempted go first, and leave the locks that others need on their way out.
    left.forEach(strand -> BootThreads.of(strand).mount(strand));
    left.forEach(strand -> strand.runner.interrupt());
    wakeSignalled();
    for (int round = 0;
        round < MOST_UNWINDING_ROUNDS && left.stream().anyMatch(Strand::isReady);
        round++) {
      left.forEach(strand -> BootThreads.of(strand).mount(strand));
    }
    boots.forEach(BootThreads::end);
    boots.clear();
    atMonitors.clear();
    locks.clear();
  }
}
