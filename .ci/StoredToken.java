package io.dueloop.examples;

import io.dueloop.sim.Simulation;
import io.dueloop.sim.SimulationFailure;
import io.dueloop.task.Async;
import java.time.Duration;

/**
 * With no argument, prints the token of the failure that the release's {@link Simulate} finds. With
 * a token, prints the faults that strike in its replay.
 */
final class StoredToken {
  private StoredToken() {}

  public static void main(String[] args) {
    try {
      if (args.length == 0) {
        Simulation.explore(1_000, Simulate.scenario(false));
      } else {
        Simulation.replay(args[0], StoredToken::failAfterTheFaults);
      }
    } catch (SimulationFailure failure) {
      if (args.length == 0) {
        System.out.println(failure.token());
      } else {
        failure.faults().forEach(System.out::println);
      }
      return;
    }
    throw new IllegalStateException("Nothing failed.");
  }

  /** A release may change the events, so the bank's bug need not show again. */
  private static void failAfterTheFaults(Simulation sim) throws Exception {
    Simulate.scenario(true).setUp(sim);
    sim.client(
        "last",
        host -> {
          Async.sleep(Duration.ofMinutes(1));
          throw new IllegalStateException("The end");
        });
  }
}
