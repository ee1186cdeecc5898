package io.dueloop.sim.internal.run;

import io.dueloop.EventLoop;
import io.dueloop.internal.thread.LockOwners;
import io.dueloop.internal.util.Jdk;
import io.dueloop.sim.internal.net.SocketStack;
import io.dueloop.task.Async;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Task;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A host's process, from its boot to its crash: its sockets, its blocking calls and its loops. It
 * boots with one loop, and its code may start more.
 *
 * <p>It runs until a crash <em>freezes</em> it, or the run has its verdict. Its loops are then left
 * exactly as they were, so that no {@code finally} can act, and are closed only after the verdict.
 */
final class HostProcess {
  /** Each takes some kilobytes of the stack, and a host may exit at every boot for an hour. */
  private static final int MOST_HELD_ON_STACK = 100;

  final Host host;
  final BlockingCalls blockingCalls;
  final SocketStack sockets;
  final Interleaving interleaving;
  final CloseWaits closeWaits;

  /** In the order in which they were built, closed ones included. */
  final List<HostLoop> loops = new ArrayList<>(1);

  /** Its threads; null without the agent. */
  final Agent.@Nullable Guest guest;

  final HostLoop main;
  private final Run run;
  private HostLoop active;

  private boolean frozen;

  HostProcess(Host host) {
    this.host = host;
    run = host.run;
    blockingCalls = new BlockingCalls(this);
    interleaving = new Interleaving(host);
    closeWaits = new CloseWaits(run);
    sockets = host.node.boot(() -> active().waker());
    guest = run.threads == null ? null : run.threads.boot(new Boot(this));
    EventLoop.Builder builder = EventLoop.builder();
    host.settings.accept(builder);
    main = new HostLoop(this, builder.name(host.name()));
    active = main;
    loops.add(main);
    main.loop().start();
    run.processes.add(this);
    Task<Optional<Throwable>> task = Async.spawn(main.loop(), "main", this::runMain);
    task.onDone(() -> run.mainEnded(this, task));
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

  InetAddress resolve(String name) throws UnknownHostException {
    try {
      return run.network.resolve(name);
    } catch (UnknownHostException unknown) {
      run.eventLog.add(host.name(), "finds no host named", name);
      throw unknown;
    }
  }

  /** The loop whose code is running, or ran last. */
  HostLoop active() {
    return active;
  }

  HostLoop addLoop(EventLoop.Builder builder) {
    HostLoop added = new HostLoop(this, builder);
    loops.add(added);
    interleaving.begin();
    return added;
  }

  /** Takes a step of one loop, to which the others belong to other threads. */
  void step(HostLoop loop) {
    active = loop;
    lendOthers(loop, false);
    try {
      loop.step();
    } finally {
      lendOthers(loop, true);
    }
  }

  private void lendOthers(HostLoop own, boolean toThisThread) {
    for (int i = 0; i < loops.size(); i++) {
      if (loops.get(i) != own) {
        loops.get(i).simulated.lend(toThisThread);
      }
    }
  }

  void wake() {
    loops.forEach(HostLoop::wake);
  }

  void resume() {
    if (guest != null) {
      guest.resume();
    }
    blockingCalls.resume();
    wake();
  }

  void freeze() {
    frozen = true;
    loops.forEach(run.events::cancel);
    if (!run.isPlaying()) {
      return;
    }
    if (run.threads == null) {
      // With the agent, this could wait for a queue's lock, which a suspended thread may hold.
      loops.forEach(loop -> loop.simulated.crashed());
    } else {
      run.threads.crashed();
    }
  }

  /** After the verdict. A {@code finally} block may add loops meanwhile. */
  void closeLoops() {
    for (int i = 0; i < loops.size(); i++) {
      active = loops.get(i);
      active.simulated.close();
    }
  }

  boolean hasTasks() {
    return loops.stream().anyMatch(loop -> loop.loop().stats().tasks() > 0);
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
    if (guest != null) {
      guest.standStill();
    }
    boolean isTask = !run.thread.equals(Thread.currentThread());
    if ((!isTask && run.heldOnStack == MOST_HELD_ON_STACK)
        || LockOwners.isInMonitor(
            holder -> !holder.startsWith("java.") && !holder.startsWith("sun."))
        || LockOwners.isInInitializer()
        || mayBePinned()) {
      return;
    }
    if (isTask) {
      active.loop().setDebug(false); // Debug mode refuses to suspend inside the JDK's monitors too.
      active.simulated.endIterationWithThisStep();
      try {
        Async.yieldNow();
      } catch (CancelledError | IllegalStateException closingOrPinned) {
        // Either way, the disk call throws next.
      }
      return;
    }
    if (run.hasBlockedCaller()) {
      return; // Its call of close could never return, with the rest of the run on top of it.
    }
    run.endIteration();
    run.heldOnStack++;
    setAside(run::playToTheEnd);
  }

  /** From this process's code on the simulation's thread: plays other events on top of it. */
  void setAside(Runnable play) {
    HostLoop caller = active;
    run.thread.leave();
    int holders = run.thread.monitorHolders;
    run.thread.monitorHolders += LockOwners.isInMonitor() ? 1 : 0;
    try {
      blockingCalls.setAside(() -> caller.simulated.setAside(play));
    } finally {
      run.thread.monitorHolders = holders;
      active = caller;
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
}
