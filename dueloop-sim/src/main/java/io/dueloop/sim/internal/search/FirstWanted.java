package io.dueloop.sim.internal.search;

import io.dueloop.sim.internal.run.Outcome;
import io.dueloop.sim.internal.run.SimThread;
import java.util.Iterator;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Plays runs until the outcome of one is wanted. */
final class FirstWanted implements Batch.Work<Outcome> {
  private final Iterator<Function<SimThread, Outcome>> jobs;
  private final Predicate<Outcome> wanted;
  private int passedOver;
  private Shrinker.@Nullable Found found;

  FirstWanted(Iterator<Function<SimThread, Outcome>> jobs, Predicate<Outcome> wanted) {
    this.jobs = jobs;
    this.wanted = wanted;
  }

  Shrinker.@Nullable Found findWith(Supervisor supervisor) {
    supervisor.run(this);
    return found;
  }

  @Override
  public @Nullable Function<SimThread, Outcome> next() {
    return jobs.hasNext() ? jobs.next() : null;
  }

  @Override
  public boolean accept(Outcome outcome) {
    if (wanted.test(outcome)) {
      found = new Shrinker.Found(passedOver, outcome);
      return false;
    }
    passedOver++;
    return true;
  }
}
