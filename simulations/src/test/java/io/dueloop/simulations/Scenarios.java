package io.dueloop.simulations;

import io.dueloop.sim.Simulation;
import io.dueloop.sim.internal.fault.FaultSchedule;
import io.dueloop.sim.internal.run.Outcome;
import io.dueloop.sim.internal.run.Run;
import io.dueloop.sim.internal.run.SimThread;
import io.dueloop.simulations.zookeeper.ZooKeeperScenario;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Constructor;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;

/** The scenarios that show the agent at work, and single runs of them, with no search around. */
enum Scenarios {
  THREADS(new ThreadsScenario(false)),
  HTTP(new HttpScenario()),
  H2(new H2Scenario()),
  GRPC(new GrpcScenario()),
  ZOOKEEPER(new ZooKeeperScenario());

  /** One run, and the CPU time of the thread that carried all its hosts. */
  record Played(Outcome outcome, Duration cpu) {}

  @SuppressWarnings("ImmutableEnumChecker") // A scenario keeps nothing between its runs.
  private final Simulation.Scenario scenario;

  Scenarios(Simulation.Scenario scenario) {
    this.scenario = scenario;
  }

  Played withFaults(long seed) throws Exception {
    return play(seed, FaultSchedule.of(seed, Long.MAX_VALUE));
  }

  Played withoutFaults(long seed) throws Exception {
    return play(seed, FaultSchedule.exactly(List.of(), List.of()));
  }

  private Played play(long seed, FaultSchedule faults) throws Exception {
    Constructor<Simulation> simulation = Simulation.class.getDeclaredConstructor(Run.class);
    simulation.setAccessible(true);
    FutureTask<Played> task =
        new FutureTask<>(
            () -> {
              SimThread thread = (SimThread) Thread.currentThread();
              Outcome outcome =
                  thread.play(
                      new Run(thread, seed, faults, false, null),
                      run -> scenario.setUp(simulation.newInstance(run)));
              long cpu = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
              return new Played(outcome, Duration.ofNanos(cpu));
            });
    new SimThread(task).start();
    return task.get();
  }
}
