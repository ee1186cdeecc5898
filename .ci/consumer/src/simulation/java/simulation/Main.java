package simulation;

import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.sim.Fault;
import io.dueloop.sim.Simulation;
import io.dueloop.sim.SimulationFailure;
import io.dueloop.task.Async;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.time.Duration;

/** With no JUnit at hand, finds that a client does not survive a reset, and prints the failure. */
final class Main {
  private Main() {}

  public static void main(String[] args) {
    try {
      Simulation.explore(50, Main::scenario);
    } catch (SimulationFailure failure) {
      System.out.println(failure.getMessage());
    }
  }

  private static void scenario(Simulation sim) {
    sim.host(
        "echo", host -> Net.listen(new InetSocketAddress(7000), peer -> peer.transferTo(peer)));
    sim.chaos(Duration.ofSeconds(5), Fault.Kind.RESET);
    sim.client(
        "app",
        host -> {
          try (Connection echo = Net.connect("echo", 7000)) {
            for (int i = 0; i < 10; i++) {
              echo.write("line " + i + "\n");
              Files.writeString(host.disk().resolve("last"), echo.readLine());
              Async.sleep(Duration.ofMillis(500));
            }
          }
        });
  }
}
