package io.dueloop.sim.internal.run;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.internal.util.Fatal;
import io.dueloop.sim.internal.events.EventLog;
import io.dueloop.sim.internal.events.EventQueue;
import io.dueloop.sim.internal.events.LogEntry;
import io.dueloop.sim.internal.events.Mishaps;
import io.dueloop.sim.internal.fault.FaultSchedule;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.fault.FaultTarget;
import io.dueloop.sim.internal.net.Network;
import io.dueloop.task.Task;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One run of a scenario, on the simulation's thread. It is <em>set up</em>, <em>plays</em> its
 * events until it has a verdict, <em>closes</em> its loops, which runs their {@code finally} blocks
 * with no network, and is then <em>over</em>.
 */
public final class Run {
  /** Declares the hosts, faults and claims of a run: the user's scenario. */
  @FunctionalInterface
  public interface SetUp {
    void declare(Run run) throws Exception;
  }

  private enum Phase {
    SETTING_UP,
    PLAYING,
    CLOSING,
    OVER
  }

  final SimThread thread;
  final long seed;

  /** Null without the agent. */
  final Agent.@Nullable Threads threads = Agent.open();

  public final EventQueue events = new EventQueue();
  final EventLog eventLog;
  final Failures failures;
  final Mishaps mishaps;
  public final Network network;
  public final FaultInjector faults = new FaultInjector(this);
  public final FaultPlanner planner;
  public final Claims claims = new Claims();
  final List<HostProcess> processes = new ArrayList<>();
  public long limit = HOURS.toNanos(1);

  private final Map<String, Long> reachedInChaos = new LinkedHashMap<>();
  private final Map<String, Host> hosts = new LinkedHashMap<>();

  /** What the set-up has asked for, and has to wait until all its hosts are known and booting. */
  private final List<Runnable> afterSetUp = new ArrayList<>();

  private Consumer<EventLoop.Builder> settings = builder -> {};
  private volatile Phase phase = Phase.SETTING_UP;
  private @Nullable HostProcess iterating;

  /** The process whose unawaited failures are being collected. */
  private @Nullable HostProcess reporting;

  private boolean scriptsFaults;
  private int blockedCallers;

  /** How many crashed processes stand still on the thread's stack, under the rest of the run. */
  int heldOnStack;

  private int clients;
  private int clientsReturned;

  /** See {@link EventLog} for {@code recorded} and {@code earlier}. */
  public Run(
      SimThread thread,
      long seed,
      FaultSchedule schedule,
      boolean recorded,
      @Nullable EventLog earlier) {
    this.thread = thread;
    this.seed = seed;
    planner = new FaultPlanner(this, schedule);
    eventLog = new EventLog(events, recorded, earlier);
    failures = new Failures(eventLog);
    mishaps = new Mishaps(eventLog, schedule.mishaps());
    network = new Network(seed, events, eventLog, mishaps);
  }

  public long seed() {
    return seed;
  }

  /** It needs the agent. */
  public boolean hasMain(Class<?> type) {
    return threads != null && threads.hasMain(type);
  }

  Outcome play(SetUp scenario) {
    try {
      scenario.declare(this);
      begin();
    } catch (Throwable error) {
      threw(error);
    }
    playToTheEnd();
    closeLoops();
    return outcome();
  }

  /** A process that crashes at a disk call may call this too, from within an event. */
  void playToTheEnd() {
    iterating = null;
    try {
      if (phase == Phase.PLAYING) {
        playEvents(() -> false);
      }
    } catch (Throwable error) {
      threw(error);
    }
    if (phase != Phase.CLOSING) {
      reportUnseenFailures();
      claims.close();
      eventLog.close();
      phase = Phase.CLOSING;
    }
  }

  /**
   * From within an event, for code that blocks: plays other events until the condition holds, or to
   * the end of the run.
   */
  void playUntil(BooleanSupplier done) {
    HostProcess outer = iterating;
    iterating = null;
    blockedCallers++;
    try {
      playEvents(done);
    } catch (Throwable error) {
      threw(error);
    } finally {
      blockedCallers--;
    }
    if (isPlaying() && done.getAsBoolean()) {
      iterating = outer;
    } else {
      playToTheEnd();
    }
  }

  /** Whether code further down the thread's stack waits for {@link #playUntil} to return. */
  boolean hasBlockedCaller() {
    return blockedCallers > 0;
  }

  boolean isPlaying() {
    return phase == Phase.PLAYING;
  }

  private void threw(Throwable error) {
    Fatal.rethrowIfFatal(error);
    fail(
        Verdict.threw(
            phase == Phase.SETTING_UP
                ? "The scenario's set-up threw"
                : "A claim, a setting or a fault threw",
            error));
  }

  /** The run as it stands, failed by a host that has blocked its thread. */
  Outcome blocked(Host host, Verdict why) {
    failures.add(host.name(), why);
    return outcome();
  }

  private Outcome outcome() {
    failures.log();
    return new Outcome(
        seed,
        failures.verdict(),
        failures.earliestFirst(),
        events.now(),
        planner.injected,
        faults.begun,
        faults.anyHeldBack,
        mishaps,
        new Outcome.Declared(hosts.size(), scriptsFaults, planner.chaosEnds()),
        eventLog,
        claims.reached,
        reachedInChaos,
        planner.activity);
  }

  private void begin() {
    hosts.values().stream()
        .filter(host -> !host.target.isClient())
        .forEach(host -> events.at(0, host::boot));
    afterSetUp.forEach(Runnable::run);
    phase = Phase.PLAYING;
    planner.begin();
  }

  private void playEvents(BooleanSupplier done) {
    while (!failures.any() && !done.getAsBoolean() && (clients == 0 || clientsReturned < clients)) {
      if (events.isEmpty() || events.nextTime() > limit) {
        if (!events.isEmpty()) {
          fail(stuck("The run reached its limit of " + LogEntry.seconds(limit), howToEnd()));
        } else if (clients > 0) {
          fail(deadlock());
        }
        return;
      }
      events.fireNext();
      if (phase != Phase.PLAYING) {
        return;
      }
    }
  }

  /**
   * A run that has failed anyway also tells of the latest failures, which a task may have been
   * about to look at.
   */
  private void reportUnseenFailures() {
    boolean failed = failures.any();
    for (HostProcess process : processes) {
      reporting = process;
      process.loops.forEach(loop -> loop.reportUnseenFailures(failed && !process.isFrozen()));
    }
    reporting = null;
  }

  /** Two deadlocks are the same if the clients wait at the same lines. */
  private Verdict deadlock() {
    Verdict stuck =
        stuck(
            "Deadlock: a client waits, and nothing is left to happen",
            threads == null
                ? "Other threads are not simulated, so nothing waits for them."
                : "Every thread waits too, with no limit on time.");
    return stuck.identifiedBy(
        stuck.identity()
            + Verdict.waitsOf(
                processes.stream().filter(process -> process.host.target.isClient()).toList()));
  }

  private String howToEnd() {
    if (clients > 0) {
      return "A client has not returned. If it waits for what never comes, give that wait a time-out."
          + " If it needs longer, raise the limit with sim.limit.";
    }
    return "Declare a sim.client, whose return ends the run, or raise it with sim.limit."
        + (threads == null
            ? ""
            : " To end the run with a process, let the client call sim.awaitCalm(), and then sleep"
                + " while that process isUp().");
  }

  private Verdict stuck(String summary, String cure) {
    List<HostProcess> live =
        processes.stream()
            .filter(process -> !process.isFrozen())
            .sorted(Comparator.comparing(process -> !process.host.target.isClient()))
            .toList();
    return Verdict.of(
        summary,
        "\n  "
            + cure
            + Verdict.tasksOf(live)
            + (threads == null ? "" : ThreadReport.describe(threads.report())));
  }

  private void closeLoops() {
    hosts.values().forEach(host -> host.node.endProcess());
    if (threads != null) {
      processes.forEach(HostProcess::freeze);
      threads.unwind();
    } else {
      processes.forEach(this::closeLoopsOf);
    }
    phase = Phase.OVER;
  }

  private void closeLoopsOf(HostProcess process) {
    process.freeze();
    thread.watched(process, process::closeLoops);
    if (process.hasTasks()) {
      failures.add(
          process.host.name(),
          Verdict.of(
              "A task would not end when the run was over, and its thread has leaked",
              "\n  Let it end on a CancelledError." + Verdict.tasksOf(List.of(process))));
    }
  }

  /** Until {@link #leave}, the simulation's thread carries one of the agent's. */
  void enter(HostProcess process, Thread carried) {
    iterating = process;
    thread.carried = carried;
    thread.enter(process);
  }

  void leave() {
    thread.carried = null;
    thread.leave();
    iterating = null;
  }

  /** Takes one step of a host's loop, and then checks the claims. */
  void iterate(HostLoop loop) {
    HostProcess process = loop.process;
    iterating = process;
    thread.enter(process);
    try {
      process.step(loop);
      endIteration();
    } finally {
      thread.leave();
      iterating = null;
    }
  }

  /** Checks the claims, and lets the planner know. Outside an iteration it does nothing. */
  void endIteration() {
    HostProcess process = iterating;
    if (process != null) {
      endStep(process.host);
    }
  }

  void endStep(Host host) {
    checkClaims(host);
    planner.iterated(host.target);
  }

  private void checkClaims(Host host) {
    String broken = claims.firstFalse();
    if (broken != null) {
      failures.add(
          host.name(), Verdict.of("The claim \"" + LogEntry.oneLine(broken) + "\" is false", ""));
    }
  }

  public void sometimes(String claim, boolean held) {
    if (iterating != null && iterating.isFrozen()) {
      return; // Its host has crashed earlier in this iteration.
    }
    claims.sometimes(claim, held);
    if (held && iterating != null && planner.isChaosAt(events.now())) {
      reachedInChaos.putIfAbsent(claim, events.now());
      planner.noted(iterating.host.target, claim);
    }
  }

  public void mustReach(String claim) {
    claims.sometimes(claim, false);
  }

  /** The time for the calling code, which may have run ahead by waiting for its disk. */
  public long callersTime() {
    HostProcess caller = thread.running();
    return caller == null || claims.areBeingChecked()
        ? events.now()
        : caller.host.time.afterWaits();
  }

  /** Whether the calling code is of a process that has crashed, so that nothing it does counts. */
  boolean isCallerDead() {
    HostProcess caller = thread.running();
    return caller != null && caller.isFrozen();
  }

  @Nullable HostProcess iterating() {
    return iterating;
  }

  /** From any thread: a failure of no one host. */
  void fail(Verdict why) {
    failures.add("", why);
  }

  void uncaught(LoopFailure failure) {
    if (phase != Phase.PLAYING || (iterating != null && iterating.isFrozen())) {
      return;
    }
    Verdict why = Verdict.threw(failure.message(), failure.error());
    HostProcess running = thread.running();
    if (reporting != null) {
      failures.addUnawaited(reporting.host.name(), why);
    } else {
      failures.add(running == null ? "" : running.host.name(), why);
    }
  }

  /** Adds a fault of the scenario's own. */
  public void script(FaultSpec fault) {
    scriptsFaults = true;
    long now = callersTime();
    faults.inject(
        now > events.now() && fault.start() < now ? fault.withStart(now).withDiskCall(0) : fault,
        FaultInjector.SCRIPTED);
  }

  void mainEnded(HostProcess process, Task<Optional<Throwable>> main) {
    Host host = process.host;
    if (phase != Phase.PLAYING || process.isFrozen()) {
      return;
    }
    if (main.isCancelled()) {
      failures.add(
          host.name(),
          Verdict.of(
              "The main of " + host + " was cancelled, or died of another task's cancellation",
              ""));
      return;
    }
    Optional<Throwable> thrown = main.resultNow();
    thrown.ifPresent(
        error -> failures.add(host.name(), Verdict.threw("The main of " + host + " threw", error)));
    clientsReturned += host.target.isClient() ? 1 : 0;
  }

  /** On the foreign thread. */
  void foreignHandOff(Host host) {
    if (phase == Phase.PLAYING) {
      String name = LogEntry.oneLine(Thread.currentThread().getName());
      IllegalStateException where =
          new IllegalStateException("Thread '" + name + "' gave work to " + host + ".");
      failures.add(
          host.name(),
          new Verdict(
              Verdict.NOT_REPEATABLE,
              "Thread '" + name + "', which is not simulated, gave work to " + host,
              "\n  Real threads make a run unrepeatable. "
                  + (threads == null
                      ? "Use Async.toThread, or give the library the loop as its executor."
                      : "Only those that a host's code starts are simulated: start it there, and not in the set-up or before the search.")
                  + Verdict.lines(Verdict.usersFrames(List.of(where.getStackTrace()))),
              where));
    }
  }

  public void checkCaller(String method) {
    if (phase == Phase.OVER || !thread.isCurrent()) {
      throw new IllegalStateException(
          method
              + (phase == Phase.OVER
                  ? " was called after its run had ended"
                  : " was called from a thread that is not simulated")
              + ". Use a Simulation and its hosts only in their scenario and their hosts' code; each seed gets new ones.");
    }
  }

  public void configure(Consumer<EventLoop.Builder> more) {
    settings = settings.andThen(more);
  }

  public Host declare(String name, Host.Main main, boolean isClient) {
    Host host = new Host(this, name, main, isClient, settings);
    hosts.put(name, host);
    clients += isClient ? 1 : 0;
    if (isClient || phase != Phase.SETTING_UP) {
      // A microsecond later, so that a fault at time zero is under way by then.
      afterBoots(events.now() + MICROSECONDS.toNanos(1), host::boot);
    }
    return host;
  }

  Host host(String name) {
    Host host = hosts.get(name);
    if (host == null) {
      throw new IllegalArgumentException(
          "A fault names the host '"
              + name
              + "', and this scenario has only "
              + hosts.keySet()
              + ". Use the scenario that the fault or the token came from.");
    }
    return host;
  }

  /** Schedules an action, but never ahead of the hosts' first boots. */
  private void afterBoots(long time, Runnable action) {
    if (phase == Phase.SETTING_UP) {
      afterSetUp.add(() -> events.at(time, action));
    } else {
      events.at(time, action);
    }
  }

  List<Host> hosts() {
    return List.copyOf(hosts.values());
  }

  List<FaultTarget> faultTargets() {
    return hosts.values().stream().map(host -> host.target).toList();
  }
}
