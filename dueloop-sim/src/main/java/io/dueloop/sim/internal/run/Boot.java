package io.dueloop.sim.internal.run;

import io.dueloop.LoopClock;
import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.Event;
import io.dueloop.sim.internal.events.LogEntry;
import io.dueloop.sim.internal.net.SocketStack;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One boot of a host, as the {@link Agent} sees it. */
public final class Boot {
  private final HostProcess process;
  private final Host host;
  private final Run run;
  private final String number;

  Boot(HostProcess process) {
    this.process = process;
    host = process.host;
    run = host.run;
    number = Integer.toString(host.boots());
  }

  /** Whether it has crashed or ended, or the run has. */
  public boolean isOver() {
    return process.isFrozen();
  }

  public boolean isPaused() {
    return host.isPaused();
  }

  /** From any thread. A real one that gives the host work fails the run, and gets false. */
  public boolean admitsCaller() {
    boolean simulated = run.thread.isCurrent();
    if (!simulated) {
      run.foreignHandOff(host);
    }
    return simulated;
  }

  public Draws draws(String purpose) {
    return new Draws(run.seed, "agent", purpose, host.name(), number);
  }

  /** Runs the action after this much of the simulation's time. */
  public void after(long nanos, Runnable action) {
    run.events.at(host.time.present() + nanos, action);
  }

  /**
   * Runs the action after this long by the host's steady clock, unless the boot is over by then.
   */
  public Event afterOnOwnClock(long nanos, Runnable action) {
    Event timer =
        new Event() {
          @Override
          protected void fire() {
            if (!isOver()) {
              action.run();
            }
          }
        };
    long time = host.time.timeOf(Nanos.plus(host.time.nanos(), nanos));
    if (time < Nanos.NEVER / 2) {
      run.events.schedule(timer, time);
    }
    return timer;
  }

  public void cancel(Event timer) {
    run.events.cancel(timer);
  }

  /** The simulation's thread is about to carry one of this boot's. */
  public void enter(Thread carried) {
    run.enter(process, carried);
  }

  public void leave() {
    run.leave();
  }

  /** Puts a thread's turn into the digest. There are too many to list. */
  public void countStep(long threadId) {
    run.eventLog.addUnlisted(threadId);
  }

  /** Has the claims checked, and lets faults be aimed at this moment. */
  public void endStep() {
    run.endStep(host);
  }

  public LoopClock clock() {
    return host.time;
  }

  public SocketStack sockets() {
    return process.sockets;
  }

  public InetAddress resolve(String name) throws UnknownHostException {
    return process.resolve(name);
  }

  public @Nullable String nameOf(InetAddress address) {
    return run.network.nameOf(address);
  }

  public InetAddress address() {
    return host.node.address();
  }

  public Path disk() {
    return host.disk();
  }

  public void log(String verb, String text) {
    if (!isOver()) {
      run.eventLog.add(host.name(), verb, text);
    }
  }

  /** A stream whose lines become this host's events. */
  public OutputStream openOutput(@Nullable Consumer<LogEntry> echo) {
    return run.eventLog.output().open(host.name(), echo);
  }

  public void fail(String what, Throwable cause) {
    if (!isOver()) {
      run.failures.add(host.name(), Verdict.threw(what, cause));
    }
  }

  /** Each thread of the cycle waits for a lock that the next one holds. */
  public void failByCycle(List<ThreadReport> cycle, List<ThreadReport> all) {
    run.failures.add(host.name(), Verdict.lockCycle(cycle, all));
  }

  /** The program has ended its JVM. */
  public void exit(int status) {
    if (host.target.isClient()) {
      fail(
          "The " + host + " ended its JVM",
          new IllegalStateException("A client's main must return, and not call System.exit."));
    } else if (!isOver()) {
      host.end("with status " + status, status != 0);
    }
  }

  @Override
  public String toString() {
    return host.toString();
  }
}
