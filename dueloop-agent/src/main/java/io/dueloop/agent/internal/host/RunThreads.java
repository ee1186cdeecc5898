package io.dueloop.agent.internal.host;

import io.dueloop.agent.internal.hook.MonitorHooks;
import io.dueloop.agent.internal.hook.Strand;
import io.dueloop.agent.internal.rewrite.Rewriter;
import io.dueloop.sim.internal.run.Agent;
import io.dueloop.sim.internal.run.Boot;
import java.util.ArrayList;
import java.util.List;

/** The threads of one run, on all its hosts, which may meet at the monitors of shared classes. */
public final class RunThreads implements Agent.Threads {
  /** A thread that is still ready after so many is one that nothing can end. */
  private static final int MOST_UNWINDING_ROUNDS = 1_000;

  final Rewriter rewriter;
  private final List<BootThreads> boots = new ArrayList<>();
  private final List<Strand> atMonitors = new ArrayList<>();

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
    List<Strand> left = new ArrayList<>();
    boots.forEach(boot -> left.addAll(boot.strands()));
    left.forEach(Strand::doom);
    left.forEach(strand -> strand.runner.interrupt());
    wakeSignalled();
    for (int round = 0;
        round < MOST_UNWINDING_ROUNDS && left.stream().anyMatch(Strand::isReady);
        round++) {
      left.forEach(strand -> ((BootThreads) strand.guest).mount(strand));
    }
    boots.forEach(BootThreads::end);
    boots.clear();
    atMonitors.clear();
  }
}
