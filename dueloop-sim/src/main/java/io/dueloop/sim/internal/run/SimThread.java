package io.dueloop.sim.internal.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dueloop.internal.loop.World;
import io.dueloop.sim.internal.events.LogEntry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A thread of a search, which all hosts of a run share. It tracks whose code it is running, so that
 * another thread can tell when a host blocks.
 */
public final class SimThread extends Thread implements World.Runner {
  private static final List<SimThread> ALIVE = new CopyOnWriteArrayList<>();
  private static final AtomicLongFieldUpdater<SimThread> CROSSINGS =
      AtomicLongFieldUpdater.newUpdater(SimThread.class, "crossings");

  private final Map<Object, Object> shared = new HashMap<>();

  /**
   * Counts the entries into hosts' code and the exits from it, so it is odd while inside. As an
   * object of its own, it could share a cache line with another thread's after a collection.
   */
  private volatile long crossings;

  /** The process whose code ran last. It is published by {@link #crossings}. */
  private @Nullable HostProcess inside;

  /** The thread of the agent's that it is carrying. It is published in the same way. */
  @Nullable Thread carried;

  private volatile @Nullable Run run;
  private volatile boolean abandoned;

  /** How many crashed hosts stand still on this stack with a monitor. */
  int monitorHolders;

  public SimThread(Runnable work) {
    super(work, "dueloop-simulation");
    setDaemon(true);
  }

  @Override
  public void run() {
    ALIVE.add(this);
    try {
      super.run();
    } finally {
      ALIVE.remove(this);
    }
  }

  /** From any thread: the run that the calling code is part of, if any. */
  static @Nullable Run runOfCaller() {
    for (SimThread thread : ALIVE) {
      if (thread.isCurrent()) {
        return thread.run;
      }
    }
    return null;
  }

  @Override
  public boolean holdsMonitor() {
    return monitorHolders > 0;
  }

  @Override
  public @Nullable World world() {
    HostProcess process = running();
    return process == null ? null : process.active();
  }

  /** From any thread. It is odd inside a host's code, and changes with each entry and exit. */
  public long crossings() {
    return crossings;
  }

  /**
   * The run as it stands, failed by a host that has blocked for this long. The thread stands still,
   * so another may call this.
   */
  public Outcome blocked(long nanos) {
    HostProcess process = requireNonNull(inside);
    IllegalStateException where = new IllegalStateException("The step was here.");
    where.setStackTrace(holder().getStackTrace());
    Verdict verdict =
        new Verdict(
            Verdict.NOT_REPEATABLE,
            "One step of "
                + process.host
                + " has blocked for "
                + NANOSECONDS.toSeconds(nanos)
                + " s of real time",
            "\n  "
                + cure()
                + " If the step is only slow, raise -Ddueloop.sim.stepSeconds."
                + Verdict.lines(Verdict.usersFrames(List.of(where.getStackTrace()))),
            where);
    return requireNonNull(run).blocked(process.host, verdict);
  }

  private String cure() {
    if (!Agent.isInstalled()) {
      return "All hosts share one thread, so none can wait for another with a latch or a lock. Use a socket, or Async.await of a CompletableFuture.";
    }
    return "Thread '"
        + LogEntry.oneLine(holder().getName())
        + (isBlockedInInitializer()
            ? "' needs a monitor that another thread holds, in a static initializer, where it cannot be set aside. Use that class once before the threads start."
            : "' has let no other run. It may spin on a plain field, which should be volatile, or wait in native code.");
  }

  /** From any thread: whether one of the agent's threads keeps this one, in a wait with no end. */
  public boolean isBlockedInInitializer() {
    Thread thread = holder();
    if (!Agent.isInstalled() || thread.getState() != State.BLOCKED) {
      return false;
    }
    List<StackTraceElement> stack = List.of(thread.getStackTrace());
    List<StackTraceElement> own = Verdict.usersFrames(stack);
    return own.stream().anyMatch(frame -> frame.getMethodName().equals("<clinit>"))
        && own.get(0).equals(stack.get(0));
  }

  private Thread holder() {
    if (Agent.isInstalled()) {
      return requireNonNullElse(carried, this);
    }
    HostProcess process = inside;
    Thread holder = process == null ? null : process.active().simulated.holder();
    return holder != null ? holder : this;
  }

  /** Has the thread end its run and free its tasks, if an interrupt can get it to. */
  public void abandon() {
    cutShort();
    holder().interrupt();
  }

  /** From any thread: has it end its run after the present event, and begin no other. */
  public void cutShort() {
    abandoned = true;
    Run present = run;
    if (present != null) {
      present.fail(Verdict.of("The search was abandoned", ""));
    }
  }

  public Outcome play(Run next, Run.SetUp scenario) {
    run = next;
    Outcome outcome = abandoned ? null : next.play(scenario);
    if (outcome == null || abandoned) {
      throw new CancellationException("Nobody waits for this search.");
    }
    return outcome;
  }

  void enter(HostProcess process) {
    inside = process;
    cross(1);
  }

  /**
   * All hosts share this thread, so an interrupt that one leaves behind must not reach the next.
   */
  void leave() {
    if (isInterrupted() && !abandoned) {
      Thread.interrupted();
    }
    cross(1);
  }

  /** Counts as an exit and an entry, so that the limit on real time starts afresh. */
  void showProgress() {
    cross(2);
  }

  private void cross(int times) {
    CROSSINGS.lazySet(this, crossings + times);
  }

  /** The process whose iteration or blocking call is under way, if any. */
  @Nullable HostProcess running() {
    return crossings % 2 == 1 ? inside : null;
  }

  /** Runs code of a host under the limit on real time. */
  void watched(HostProcess process, Runnable code) {
    enter(process);
    try {
      code.run();
    } finally {
      leave();
    }
  }

  /** From any thread: whether the caller is this thread, or a task that it is running. */
  boolean isCurrent() {
    Thread caller = Thread.currentThread();
    return caller == this || caller == holder();
  }

  /** The one object of a class for all that give the same {@code user}. */
  <T> T shared(String user, Class<T> type, Supplier<T> factory) {
    return type.cast(shared.computeIfAbsent(List.of(user, type), absent -> factory.get()));
  }
}
