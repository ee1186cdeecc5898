package io.dueloop.simulations.gateway;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Http;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeoutException;
import org.h2.tools.Server;

/**
 * The gateway of the examples and an H2 server, each a process, under the default kinds of fault.
 * Every event that a client was answered 202 for must reach the receiver.
 */
final class GatewayScenario {
  static final String LOST = "Acknowledged events never arrived";

  private static final int CLIENTS = 2;
  private static final Duration FAULTS = ofSeconds(6);
  private static final Duration PATIENCE = ofSeconds(3);
  private static final int LONGEST_PAUSE_MILLIS = 1_000;

  /** The gateway's pauses double, and its pool waits 30 s for a connection. */
  private static final Duration RECOVERY = ofSeconds(180);

  private final Simulation sim;
  private final Set<String> received = new TreeSet<>();
  private Duration faultsEnd;

  private GatewayScenario(Simulation sim) {
    this.sim = sim;
  }

  static Simulation.Scenario of(Class<?> gateway) {
    return sim -> new GatewayScenario(sim).setUp(gateway);
  }

  private void setUp(Class<?> gateway) {
    sim.process("db", Server.class, "-tcp", "-tcpAllowOthers", "-ifNotExists", "-baseDir", "/")
        .mountDirsync(); // H2 never forces the folder of its file.
    sim.process("gateway", gateway, "gateway:80", "jdbc:h2:tcp://db/events");
    sim.host("shop", host -> Http.listen(host.address(80), this::receive));
    for (int i = 0; i < CLIENTS; i++) {
      sim.client("client" + i, this::use);
    }
  }

  private Response receive(Request request) throws IOException {
    received.add(request.text());
    return Response.of(204);
  }

  private void use(SimHost host) {
    Set<String> awaited = new TreeSet<>();
    try (AsyncHttpClient http = AsyncHttpClient.create()) {
      for (int number = 0; !submit(http, host.name() + "-first" + number, awaited); number++) {
        pauseBefore(RECOVERY, "The gateway has not started");
      }
      beginFaults();
      for (int number = 0; sim.now().compareTo(faultsEnd) < 0; number++) {
        Async.sleep(ofMillis(host.random().nextInt(LONGEST_PAUSE_MILLIS)));
        submit(http, host.name() + "-" + number, awaited);
      }
      sim.awaitCalm();
      Duration deadline = sim.now().plus(RECOVERY);
      for (int number = 0; !submit(http, host.name() + "-calm" + number, awaited); number++) {
        pauseBefore(deadline, "The gateway has not recovered");
      }
      while (!received.containsAll(awaited)) {
        awaited.removeAll(received);
        pauseBefore(deadline, LOST + ": " + awaited);
      }
    }
  }

  /** Only once the database exists: H2 can never open a file whose creation a crash has torn. */
  private void beginFaults() {
    if (faultsEnd == null) {
      faultsEnd = sim.now().plus(FAULTS);
      sim.chaos(FAULTS);
    }
  }

  private void pauseBefore(Duration deadline, String otherwise) {
    if (sim.now().compareTo(deadline) > 0) {
      throw new AssertionError(otherwise);
    }
    Async.sleep(ofSeconds(1));
  }

  /** Returns whether the event was acknowledged, and is then awaited. */
  private boolean submit(AsyncHttpClient http, String name, Set<String> awaited) {
    String payload = '"' + name + '"';
    Request request =
        Request.of("POST", "http://gateway/events")
            .withHeader("Content-Type", "application/json")
            .withBody("{\"url\": \"http://shop/hook\", \"payload\": " + payload + "}");
    try (Response response = Async.timeout(PATIENCE, () -> http.handle(request))) {
      boolean acknowledged = response.status() == 202;
      return acknowledged && awaited.add(payload);
    } catch (IOException | TimeoutException unknown) {
      return false;
    }
  }
}
