package consumer;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.sim.Fault;
import io.dueloop.sim.SimTest;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import java.net.InetSocketAddress;
import java.time.Duration;

class EchoTest {
  @SimTest(seeds = 20)
  void everyLineComesBackOverASlowLink(Simulation sim) {
    sim.host(
        "echo", host -> Net.listen(new InetSocketAddress(7000), peer -> peer.transferTo(peer)));
    sim.client(
        "app",
        host -> {
          try (Connection echo = Net.connect("echo", 7000)) {
            for (int i = 0; i < 10; i++) {
              echo.write("line " + i + "\n");
              assertEquals("line " + i, echo.readLine());
              Async.sleep(Duration.ofMillis(500));
            }
          }
        });
    sim.chaos(Duration.ofSeconds(5), Fault.Kind.SLOW);
  }
}
