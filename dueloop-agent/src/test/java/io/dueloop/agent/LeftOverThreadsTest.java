package io.dueloop.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Objects that outlive a boot of an ordinary host, as those in a library's static fields do. */
class LeftOverThreadsTest extends AgentFixture {
  private static void killAfterASecond(Simulation sim, SimHost host) {
    Duration second = Duration.ofSeconds(1);
    sim.inject(Fault.of(Fault.Kind.KILL, host).at(second).lasting(second));
  }

  @Test
  void workForAThreadOfACrashedBootFailsTheRun() {
    List<Supplier<ExecutorService>> kinds =
        List.of(
            Executors::newCachedThreadPool,
            () -> Executors.newScheduledThreadPool(1),
            () -> Executors.newFixedThreadPool(1, Thread.ofVirtual().factory()),
            () -> new ForkJoinPool(1));
    for (Supplier<ExecutorService> kind : kinds) {
      Simulation.Scenario scenario =
          sim -> {
            ExecutorService shared = kind.get();
            killAfterASecond(sim, sim.host("db", host -> shared.execute(() -> {})));
            sim.client("app", host -> Thread.sleep(5_000));
          };
      assertThat(failure(1, scenario)).hasMessageContainingAll("boot is over", "sim.process");
    }
  }

  @Test
  void aLatchMayStillHaveAWaiterThatCrashed() {
    Simulation.explore(
        2,
        sim -> {
          CountDownLatch open = new CountDownLatch(1);
          killAfterASecond(sim, sim.host("db", host -> open.await()));
          sim.client(
              "app",
              host -> {
                Thread.sleep(1_500);
                open.countDown();
                assertThat(open.getCount()).isZero();
              });
        });
  }
}
