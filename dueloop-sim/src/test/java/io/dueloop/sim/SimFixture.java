package io.dueloop.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.dueloop.TaskThreads;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.task.Async;
import io.dueloop.testing.LoopFixture;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;

/** Scenarios on one kind of task thread, and the small programs that many of them need. */
abstract class SimFixture {
  static final int PORT = 7000;
  static final InetSocketAddress ANYWHERE = new InetSocketAddress(PORT);

  final TaskThreads threads;

  SimFixture() {
    this(kinds().get(0));
  }

  SimFixture(TaskThreads threads) {
    this.threads = threads;
  }

  static List<TaskThreads> kinds() {
    return LoopFixture.kinds();
  }

  @BeforeAll
  static void keepPagesInTheBuildFolder() {
    System.setProperty("dueloop.sim.dir", "target/simulations");
  }

  Simulation.Scenario onThisKind(Simulation.Scenario scenario) {
    return sim -> {
      sim.configure(loop -> loop.taskThreads(threads));
      scenario.setUp(sim);
    };
  }

  Report explore(int seeds, Simulation.Scenario scenario) {
    return Simulation.explore(seeds, onThisKind(scenario));
  }

  SimulationFailure failure(int seeds, Simulation.Scenario scenario) {
    SimulationFailure failure =
        catchThrowableOfType(SimulationFailure.class, () -> explore(seeds, scenario));
    assertThat(failure).as("the search's failure").isNotNull();
    return failure;
  }

  static SimHost echo(Simulation sim) {
    return sim.host("echo", host -> Net.listen(ANYWHERE, peer -> peer.transferTo(peer)));
  }

  static Connection connect() throws IOException {
    return Net.connect("echo", PORT);
  }

  static String exchange(Connection connection, String line) throws IOException {
    connection.write(line + "\n");
    return connection.readLine();
  }

  static Fault fault(Fault.Kind kind, SimHost host, int fromSecond, int seconds) {
    return Fault.of(kind, host).at(ofSeconds(fromSecond)).lasting(ofSeconds(seconds));
  }

  static void sleepUntil(Simulation sim, double second) {
    Async.sleep(ofMillis((long) (second * 1000)).minus(sim.now()));
  }

  static void assertNear(Simulation sim, int second) {
    assertThat(sim.now()).isBetween(ofSeconds(second), ofSeconds(second).plusMillis(200));
  }

  static byte[] noise(int count) {
    byte[] bytes = new byte[count];
    new Random(count).nextBytes(bytes);
    return bytes;
  }
}
