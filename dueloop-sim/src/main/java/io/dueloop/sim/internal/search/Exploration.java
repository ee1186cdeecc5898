package io.dueloop.sim.internal.search;

import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.internal.fault.FaultSchedule;
import io.dueloop.sim.internal.run.Agent;
import io.dueloop.sim.internal.run.Outcome;
import io.dueloop.sim.internal.run.SimThread;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tries seeds until one fails. What earlier seeds have shown decides what a later one does: whether
 * it branches from a run of the {@link Corpus}, and by when its faults begin.
 */
final class Exploration implements Batch.Work<Exploration.Trial> {
  private static final int SEEDS_RUN_TWICE = 5;

  /** With the agent, one in so many of the later seeds runs twice too. */
  private static final int SEEDS_PER_REPEAT = 16;

  /** A scenario's runs may differ in length, so what one has shown is soon tried afresh. */
  private static final int SEEDS_PER_HORIZON = 8;

  /**
   * What came of one seed.
   *
   * @param calm an earlier run of it, which ended before its first fault
   */
  record Trial(FaultSchedule schedule, Outcome outcome, @Nullable Outcome calm) {}

  private final Runs runs;
  private final Seeds seeds;
  private final Tally tally;
  private final Consumer<String> progress;
  private final Corpus corpus = new Corpus();
  private final long started = System.nanoTime();

  /** When runs that met no fault ended, once for each seed that is to assume the same. */
  private final Deque<Long> horizons = new ArrayDeque<>();

  private int planned;
  private @Nullable Outcome last;

  Exploration(Runs runs, Seeds seeds, Tally tally, Consumer<String> progress) {
    this.runs = runs;
    this.seeds = seeds;
    this.tally = tally;
    this.progress = progress;
  }

  /** The run that has failed, or else the last that has passed. Null for a shard with no seed. */
  @Nullable Outcome last() {
    return last;
  }

  @Override
  public @Nullable Function<SimThread, Trial> next() {
    if (planned == seeds.size()) {
      return null;
    }
    int index = planned++;
    long seed = seeds.get(index);
    boolean twice =
        index < SEEDS_RUN_TWICE || (Agent.isInstalled() && index % SEEDS_PER_REPEAT == 0);
    Corpus.Entry parent = corpus.pick(seed);
    Long horizon = index % SEEDS_PER_HORIZON == 0 ? null : horizons.poll();
    FaultSchedule schedule =
        parent == null
            ? FaultSchedule.of(seed, horizon == null ? Nanos.NEVER : horizon)
            : FaultSchedule.branching(parent.faults(), parent.time(), seed);
    return thread -> trySeed(thread, parent == null ? seed : parent.seed(), schedule, twice);
  }

  /**
   * A run that ends before its first fault has tested little. So its seed runs again, with faults
   * that begin within the time that it took, and so do those of a few later seeds.
   */
  private Trial trySeed(SimThread thread, long seed, FaultSchedule schedule, boolean twice) {
    Outcome outcome = runs.play(thread, seed, schedule, twice);
    Outcome calm = null;
    if (outcome.verdict() == null
        && schedule.from() == 0
        && !outcome.metChaos()
        && outcome.planned().stream().anyMatch(outcome::hasVictim)) {
      calm = outcome;
      outcome = runs.play(thread, seed, FaultSchedule.of(seed, calm.time()), twice);
    }
    if (twice && outcome.verdict() == null) {
      runs.checkRepeats(thread, outcome, null);
    }
    return new Trial(schedule, outcome, calm);
  }

  @Override
  public boolean accept(Trial trial) {
    last = trial.outcome();
    if (last.verdict() != null) {
      return false;
    }
    Outcome calm = trial.calm();
    for (int i = 1; calm != null && i < SEEDS_PER_HORIZON && horizons.size() < Batch.LAG; i++) {
      horizons.add(calm.time());
    }
    tally.add(last, calm);
    corpus.add(last, trial.schedule());
    progress.accept(
        tally.runs() + (seeds.isTimed() ? "" : " of " + seeds.size()) + " seeds have passed");
    return true;
  }

  @Override
  public boolean isOutOfTime() {
    return System.nanoTime() - started >= seeds.nanos();
  }
}
