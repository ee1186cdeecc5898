package io.dueloop.agent.internal.host;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dueloop.agent.internal.hook.RealFiles;
import io.dueloop.agent.internal.hook.Strand;
import io.dueloop.agent.internal.hook.ThreadHooks;
import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.run.Agent;
import io.dueloop.sim.internal.run.Boot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Schedules the threads of one boot. Each wake-up is an event, after a delay that the seed picks.
 * Only a loop and its tasks follow each other within one event, as they do with no agent. A crash
 * simply ends the scheduling, so no {@code finally} runs.
 */
final class BootThreads extends BootMachine implements Agent.Guest {
  private static final long SHORTEST_NANOS = MICROSECONDS.toNanos(1);
  private static final long LONGEST_NANOS = MICROSECONDS.toNanos(100);

  /** A thread that keeps spinning waits ever longer, so that a second takes few events. */
  private static final long LONGEST_SPIN_NANOS = MILLISECONDS.toNanos(1);

  /** A boot preempts at one point in so many, or at none for 0. */
  private static final List<Integer> PREEMPTION_ODDS = List.of(0, 4, 32, 256);

  private static final long IDS_PER_BOOT = 1 << 24;

  private final RunThreads run;
  private final Draws delays;
  private final Draws preemptions;
  private final int preemptionOdds;
  private final Map<Long, Strand> live = new LinkedHashMap<>();
  private final List<Strand> heldByPause = new ArrayList<>();

  /** Those that are to run in the present event, once the running one has stopped. */
  private final Queue<Strand> following = new ArrayDeque<>();

  private @Nullable Strand running;
  private @Nullable MainThread main;
  private long nextId;

  /** Whether the thread that is being started is to run at once. */
  private boolean calling;

  /** A class that the runs share is initialized in only one of them, which must shift no id. */
  private long nextIdOfInitializers;

  /** How many live threads are not {@link #isStepped}. With none, a loop has nobody to race. */
  private int freeThreads;

  BootThreads(RunThreads run, Boot boot, int number) {
    super(boot);
    this.run = run;
    delays = boot.draws("wake-ups");
    preemptions = boot.draws("preemptions");
    preemptionOdds = preemptions.pick(PREEMPTION_ODDS);
    nextId = (number + 1) * IDS_PER_BOOT;
    nextIdOfInitializers = nextId + IDS_PER_BOOT - 1;
  }

  static BootThreads of(Strand strand) {
    return (BootThreads) strand.guest;
  }

  @Override
  public void runMain(Class<?> mainClass, List<String> arguments) {
    RealFiles.addClassPathOf(mainClass.getClassLoader());
    main = new MainThread(this, ClassFiles.of(mainClass, run.rewriter).loadersFor(mainClass));
    main.start(mainClass.getName(), arguments);
  }

  @Override
  public boolean isProcess() {
    return main != null;
  }

  @Override
  public @Nullable ClassLoader loader() {
    return main == null ? null : main.loader;
  }

  @Override
  public void start(String name, Runnable body) {
    calling = true;
    Strand strand = start(new Thread(null, body, name, 0, false));
    calling = false;
    mountWithFollowers(strand);
  }

  Strand start(Thread mask) {
    return ThreadHooks.startOn(this, mask);
  }

  @Override
  public Agent.LoopThread newLoopThread(String name) {
    return new LoopStrand(this, name);
  }

  @Override
  public long newThreadId() {
    return running != null && running.isInitializing() ? nextIdOfInitializers-- : nextId++;
  }

  @Override
  public void started(Strand strand) {
    if (strand.visible instanceof LoopStrand) {
      strand.loop = strand;
    }
    live.put(strand.id, strand);
    freeThreads += isStepped(strand) ? 0 : 1;
  }

  /** Whether it belongs to a loop that the simulation steps, and not to one that runs itself. */
  private static boolean isStepped(Strand strand) {
    return strand.loop != null && strand.loop.visible instanceof LoopStrand;
  }

  @Override
  public List<Strand> strands() {
    return List.copyOf(live.values());
  }

  @Override
  public boolean preempts() {
    return boot.isOver()
        || (preemptionOdds > 0 && freeThreads > 0 && preemptions.oneIn(preemptionOdds));
  }

  @Override
  public boolean closesCycle(Object monitor) {
    return run.closesCycle(monitor);
  }

  @Override
  public void ready(Strand strand) {
    if (boot.isOver() || !boot.admitsCaller()) {
      return;
    }
    if (calling || (strand.visible instanceof LoopStrand loop && loop.isCalled())) {
      return; // Its caller mounts it.
    }
    if (running != null
        && running != strand
        && strand.loop != null
        && strand.loop == running.loop) {
      strand.keepsWork = !isStepped(strand); // Or a loop that stays busy would hold time up.
      following.add(strand);
      return;
    }
    if (running != strand) {
      strand.spins = 0;
    } else if (!strand.preempted) {
      strand.spins++;
    }
    long spinning = Math.min(strand.spins * LONGEST_NANOS / 10, LONGEST_SPIN_NANOS);
    boot.after(spinning + delays.spread(SHORTEST_NANOS, LONGEST_NANOS), () -> wake(strand));
  }

  private void wake(Strand strand) {
    if (boot.isPaused()) {
      heldByPause.add(strand);
    } else if (!boot.isOver()) {
      boot.countStep(strand.id);
      step(strand);
    }
  }

  /** Runs a thread and those that follow it, and then has the claims checked. */
  void step(Strand first) {
    mountWithFollowers(first);
    boot.endStep();
  }

  private void mountWithFollowers(Strand first) {
    for (Strand next = first; next != null && !boot.isOver(); next = following.poll()) {
      mount(next);
    }
  }

  void mount(Strand strand) {
    if (!strand.isReady()) {
      return;
    }
    run.mounting(strand);
    running = strand;
    boot.enter(strand.runner);
    try {
      strand.mount();
    } finally {
      boot.leave();
      running = null;
    }
    run.stepped(strand);
    if (strand.visible instanceof LoopStrand loop && !boot.isOver()) {
      loop.stopped();
    }
    if (!strand.runner.isAlive()) {
      live.remove(strand.id);
      freeThreads -= isStepped(strand) ? 0 : 1;
      if (main != null && !strand.visible.isDaemon() && !boot.isOver()) {
        main.exitIfOnlyDaemonsAreLeft();
      }
    }
  }

  @Override
  public void resume() {
    heldByPause.forEach(this::ready);
    heldByPause.clear();
  }

  @Override
  public void halt(int status) {
    boot.exit(status);
    standStill();
  }

  @Override
  public boolean sleep(long nanos) {
    return requireNonNull(Strand.current()).sleep(nanos);
  }

  @Override
  public void standStill() {
    requireNonNull(Strand.current()).holdUntilDoomed();
  }

  /** The run is over. */
  void end() {
    live.clear();
    heldByPause.clear();
    following.clear();
    if (main != null) {
      main.end();
    }
    main = null;
    release();
  }
}
