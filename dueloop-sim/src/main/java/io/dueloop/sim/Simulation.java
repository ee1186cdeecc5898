package io.dueloop.sim;

import static java.util.concurrent.TimeUnit.HOURS;

import io.dueloop.EventLoop;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import io.dueloop.sim.internal.report.ReportedFailure;
import io.dueloop.sim.internal.run.Agent;
import io.dueloop.sim.internal.run.Run;
import io.dueloop.sim.internal.run.Token;
import io.dueloop.sim.internal.search.Search;
import io.dueloop.sim.internal.search.Seeds;
import io.dueloop.sim.internal.search.Supervisor;
import io.dueloop.sim.internal.search.Totals;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One run of many hosts in one thread, in virtual time. Each host has a loop and may start a {@link
 * io.dueloop.LoopGroup}, and its code runs unchanged on a simulated network. One seed decides all
 * latencies and faults, so a run repeats exactly, provided that the code takes its time and
 * randomness from its {@link SimHost} and starts no threads.
 *
 * <pre>{@code
 * Simulation.explore(100, sim -> {
 *   sim.host("echo", host -> Net.listen(new InetSocketAddress(7), peer -> peer.transferTo(peer)));
 *   sim.chaos(Duration.ofSeconds(5), Fault.Kind.PARTITION);
 *   sim.client("app", host -> {
 *     try (Connection echo = Net.connect("echo", 7)) {
 *       echo.write("hello\n");
 *       assertEquals("hello", echo.readLine());
 *     }
 *   });
 * });
 * }</pre>
 *
 * <p>The scenario and the hosts' code may call the methods of a run while it lasts. From another
 * thread, or afterwards, they throw {@link IllegalStateException}. Only {@link #awaitCalm}
 * suspends.
 *
 * <p>The body of {@code Async.toThread} runs a little later, on the simulation's thread. If its
 * task is cancelled, the seed decides whether the body has begun, and where the interrupt reaches
 * it. A host's loops pause and crash together. If a callback or a {@code toThread} call closes one
 * of them, that {@code close} cannot return before a later such {@code close} does, and a callback
 * that crashes meanwhile runs its {@code finally} blocks.
 *
 * <p>With the agent, make each queue in the boot that uses it, as {@link #process} does. A thread
 * or task that has crashed keeps its place in the queue's line, so the next item may wake nobody.
 */
public final class Simulation {
  /**
   * Declares the hosts, faults and claims of one run. It is called anew for each, on the
   * simulation's thread.
   */
  @FunctionalInterface
  public interface Scenario {
    /**
     * Make all state here, so that no run sees what another has left. It is no task, so it cannot
     * suspend. What it throws fails the run.
     */
    void setUp(Simulation sim) throws Exception;
  }

  /** What a host runs, as a task on its loop. */
  @FunctionalInterface
  public interface Program {
    /**
     * It may suspend. What it throws fails the run. A crash freezes it where it is: it is
     * cancelled, and its {@code finally} blocks run, only once the run has passed or failed.
     */
    void run(SimHost host) throws Exception;
  }

  private static final List<Fault.Kind> USUAL_KINDS =
      List.copyOf(EnumSet.range(Fault.Kind.PARTITION, Fault.Kind.DISK_SLOW));

  final Run run;

  private Simulation(Run run) {
    this.run = run;
  }

  /**
   * Runs the scenario with this many seeds, and blocks until it has. Any thread may call it. The
   * first five seeds and a failing one run twice, to check that they repeat.
   *
   * <p>The system properties {@code dueloop.sim.seed} and {@code dueloop.sim.seeds} set the first
   * seed and their number, and {@code dueloop.sim.shard=2/8} takes the second of every eight.
   * {@code dueloop.sim.seconds} begins seeds for that long, whatever number the code asks for.
   * {@code dueloop.sim.threads} runs that many seeds at once, up to 32, so runs must then share no
   * state. Neither the report nor the failure depends on the number of threads.
   *
   * @throws SimulationFailure for the first seed that fails, with as few faults as could be found;
   *     or if the search has tested nothing: the scenario has no host, no fault that it asks for
   *     ever struck, or a claim of {@link #sometimes} never held
   */
  public static Report explore(int seeds, Scenario scenario) {
    return explore(0, seeds, scenario);
  }

  static Report explore(long firstSeed, int seeds, Scenario scenario) {
    ModuleAccess.require();
    Seeds chosen = Seeds.choose(firstSeed, seeds);
    return search(scenario, search -> search.explore(chosen));
  }

  /**
   * Runs the scenario once, with the seed and the faults of a failure's token, and blocks until it
   * has. Any thread may call it. If the events differ from those of the failure, as they will once
   * the code is mended, it says so, in the new failure or else on standard error.
   *
   * @throws SimulationFailure if the run fails
   * @throws IllegalArgumentException if the token is damaged, or from a later release
   */
  public static Report replay(String token, Scenario scenario) {
    ModuleAccess.require();
    Token parsed = Token.parse(Require.given(token, "token"));
    return search(scenario, search -> search.replay(parsed));
  }

  private static Report search(Scenario scenario, Function<Search, Totals> work) {
    Require.given(scenario, "scenario");
    Run.SetUp setUp = run -> scenario.setUp(new Simulation(run));
    try {
      Totals totals = Supervisor.perform(supervisor -> work.apply(new Search(supervisor, setUp)));
      return new SearchReport(
          totals.runs(), totals.virtualTime(), totals.sometimes(), totals.faults().byKind());
    } catch (ReportedFailure failure) {
      throw new SimulationFailure(failure);
    }
  }

  /**
   * Declares a host, which boots at once, and again after each crash. It stays up when {@code main}
   * returns.
   *
   * @param name by which the others connect to it, in any letter case
   * @throws IllegalArgumentException if the name is blank or taken
   */
  public SimHost host(String name, Program main) {
    return new HostHandle(open("host"), name, main, false);
  }

  /**
   * Declares a host that is a whole Java program, which needs {@code dueloop-agent}. Each boot
   * calls the class's {@code main} in a class loader of its own, so its static state starts afresh.
   * That loader has the classes that {@code mainClass}'s own loader can see.
   *
   * <p>{@code System.exit}, or the end of its last thread that is no daemon, ends a boot. After a
   * status of 0 the host stays down, and after any other it boots again within a second. What
   * {@code main} throws fails the run.
   *
   * @throws IllegalStateException if the JVM has no agent; the message has the flags to add
   * @throws IllegalArgumentException if the name is blank or taken, or the class has no {@code
   *     main} that the {@code java} command would call
   */
  public SimHost process(String name, Class<?> mainClass, String... args) {
    if (!Agent.isInstalled()) {
      throw new IllegalStateException("sim.process needs the agent." + Agent.howToStart());
    }
    if (!open("process").hasMain(Require.given(mainClass, "mainClass"))) {
      throw new IllegalArgumentException(
          mainClass.getName() + " has no main method. Pass the class that you would give to java.");
    }
    List<String> arguments =
        Stream.of(Require.given(args, "args")).map(arg -> Require.given(arg, "arg")).toList();
    return new HostHandle(
        open("process"), name, own -> ((HostHandle) own).host.runMain(mainClass, arguments), false);
  }

  /**
   * Declares a host that never crashes, and whose {@code main} begins after the others' first
   * boots. The run ends when all clients have returned, or, if there is none, when nothing is left
   * to happen.
   */
  public SimHost client(String name, Program main) {
    return new HostHandle(open("client"), name, main, true);
  }

  /**
   * Adds settings for the loops of the hosts that are declared from now on. The simulation sets the
   * name, the clock and the exception handler itself.
   */
  public void configure(Consumer<EventLoop.Builder> loop) {
    open("configure").configure(Require.given(loop, "loop"));
  }

  /**
   * Sets how long a packet takes one way, from now on. The default is 0.5 to 2.5 ms. One link in
   * eight is slower, by up to ten times the difference of the two.
   */
  public void latency(Duration least, Duration most) {
    long low = Nanos.notNegative(least, "least");
    long high = Nanos.notNegative(most, "most");
    if (low > high || high > HOURS.toNanos(1)) {
      throw new IllegalArgumentException(
          "The latency is from "
              + least
              + " to "
              + most
              + ". Pass the lesser first, and an hour at most.");
    }
    open("latency").network.setLatency(low, high);
  }

  /** Sets the time at which a run that has not ended fails. The default is an hour. */
  public void limit(Duration virtualTime) {
    open("limit").limit = Nanos.positive(virtualTime, "virtualTime");
  }

  /**
   * Has the seed plan faults, which all begin and end within this time from now. It picks some of
   * the given kinds. If none is given, those are all but {@code DISK_ERROR}, {@code DISK_FULL},
   * {@code CORRUPT}, {@code WIPE} and {@code NEW_ADDRESS}. A fault of the network may part hosts
   * from all the others, or strike one link, or leave a bridge or a ring. Half the seeds put them
   * at random times, and half target busy moments, notes and disk calls. When a run fails, these
   * are the faults that are shrunk.
   *
   * <p>If a run ends before its first fault, its seed runs again with faults that begin earlier. A
   * search in which none ever strikes fails.
   */
  public void chaos(Duration during, Fault.Kind... kinds) {
    long nanos = Nanos.positive(during, "during");
    for (Fault.Kind kind : Require.given(kinds, "kinds")) {
      Require.given(kind, "kind");
    }
    open("chaos").planner.add(nanos, kinds.length == 0 ? USUAL_KINDS : List.of(kinds));
  }

  /**
   * Has {@link #chaos} crash or pause a host only while fewer than this many others are down or
   * paused, and wipe or corrupt no more hosts than this in a run. There is no limit by default. It
   * does not hold back a fault of {@link #inject}.
   *
   * @throws IllegalArgumentException if the number is negative
   */
  public void atMostDown(int hosts) {
    open("atMostDown").faults.atMostDown(Require.atLeast(0, hosts, "hosts"));
  }

  /**
   * Adds a fault to every run. It is never shrunk away. One whose time has passed begins now.
   *
   * @throws IllegalArgumentException if it would crash a client, or names a host of another
   *     scenario
   */
  public void inject(Fault fault) {
    open("inject").script(Require.given(fault, "fault").spec);
  }

  /**
   * Suspends the calling task until the time of {@link #chaos} is over, the last fault has ended,
   * and crashed hosts have booted again. It does not wait for a fault that lasts to the end of the
   * run. If cancelled, it has changed nothing.
   *
   * @throws IllegalStateException outside a task
   */
  public void awaitCalm() {
    open("awaitCalm").faults.awaitCalm();
  }

  /**
   * Fails the run as soon as {@code holds} is false. It is asked after each iteration of each
   * host's loop, between them, so it may read their state but must change nothing.
   */
  public void always(String claim, BooleanSupplier holds) {
    open("always").claims.always(Require.given(claim, "claim"), Require.given(holds, "holds"));
  }

  /**
   * Fails the search if {@code held} is false whenever a seed gets here: the check that a scenario
   * reaches the case that it was written for. A claim that is never made cannot fail, unless {@link
   * #mustReach} has named it. A replay and a shard are not held to it.
   */
  public void sometimes(String claim, boolean held) {
    open("sometimes").sometimes(Require.given(claim, "claim"), held);
  }

  /**
   * Fails the search unless a call of {@link #sometimes} with this claim holds in some seed, even
   * if no seed gets to such a call. Call it in the set-up. A replay and a shard are not held to it.
   */
  public void mustReach(String claim) {
    open("mustReach").mustReach(Require.given(claim, "claim"));
  }

  /** The time since the run began. No fault changes it. */
  public Duration now() {
    return Duration.ofNanos(open("now").callersTime());
  }

  private Run open(String method) {
    run.checkCaller(method);
    return run;
  }
}
