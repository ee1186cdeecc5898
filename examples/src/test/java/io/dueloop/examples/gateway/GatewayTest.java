package io.dueloop.examples.gateway;

import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.PARTITION;
import static io.dueloop.sim.Fault.Kind.RESET;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.dueloop.LoopGroup;
import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Handler;
import io.dueloop.http.Http;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/**
 * The gateway and its receivers as simulated hosts. The database outlives a host that is killed.
 */
class GatewayTest {
  private static final InetSocketAddress WEB = new InetSocketAddress(80);
  private static final String SHOP = "http://shop/hook";

  private interface User {
    void use(GatewayClient gateway, Statement database) throws Exception;
  }

  @BeforeAll
  static void silenceTheFailuresThatTheTestsCause() {
    ((Logger) LoggerFactory.getLogger(Gateway.class.getPackageName())).setLevel(Level.ERROR);
  }

  private static void serve(JdbcDataSource database) throws Exception {
    try (LoopGroup group = LoopGroup.start()) {
      Gateway.serve(group, WEB, database);
    }
  }

  private static void withGateway(Simulation sim, Handler receiver, User user) {
    JdbcDataSource database = new JdbcDataSource();
    database.setURL("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
    sim.limit(ofDays(1));
    sim.host("shop", host -> Http.listen(WEB, receiver));
    sim.host("bank", host -> Http.listen(WEB, receiver));
    sim.host("gateway", host -> serve(database));
    sim.client(
        "user",
        host -> {
          Async.sleep(ofSeconds(1));
          try (AsyncHttpClient http = AsyncHttpClient.create();
              Connection connection = database.getConnection();
              Statement statement = connection.createStatement()) {
            user.use(new GatewayClient(http, "http://gateway"), statement);
          }
        });
  }

  @Test
  void aRefusedEventIsRetriedWithDoublingPausesAndThenGivenUp() {
    Simulation.explore(
        1,
        sim -> {
          List<Long> seconds = new ArrayList<>();
          Handler receiver =
              request -> {
                assertThat(request.text()).isEqualTo("{\"price\":0.10000000000000000001}");
                assertThat(request.header("Webhook-Id")).isEqualTo("1");
                seconds.add(sim.now().toSeconds());
                return Response.of(500);
              };
          withGateway(
              sim,
              receiver,
              (gateway, database) -> {
                Response accepted = gateway.submit(SHOP, "{\"price\": 0.10000000000000000001}");
                assertThat(accepted.status()).isEqualTo(202);
                assertThat(accepted.header("Location")).isEqualTo("/events/1");
                gateway.awaitText("/events/1", "FAILED", ofHours(1));
                assertThat(seconds).hasSize(Deliveries.ATTEMPTS).startsWith(1L, 2L, 4L, 8L);
                assertThat(gateway.get("/metrics")).contains("gateway_pending 0");
              });
        });
  }

  @Test
  void aSilentHostGetsFourRequestsAtATimeAndHoldsNoOtherUp() {
    Simulation.explore(
        1,
        sim -> {
          List<String> arrived = new ArrayList<>();
          Handler receiver =
              request -> {
                arrived.add(request.path());
                if (request.path().equals("/hook") && sim.now().toSeconds() < 10) {
                  request.disconnected().await();
                }
                return Response.of(204);
              };
          withGateway(
              sim,
              receiver,
              (gateway, database) -> {
                for (int event = 1; event <= 9; event++) {
                  gateway.submit(SHOP, event);
                }
                gateway.submit("http://bank/other", 10);
                Async.sleep(ofSeconds(5));
                assertThat(arrived).containsExactly("/hook", "/hook", "/hook", "/hook", "/other");
                Async.sleep(ofSeconds(10));
                assertThat(gateway.get("/metrics")).contains("{status=\"DELIVERED\"} 10");
              });
        });
  }

  @Test
  void badInputAndAFailedInsertGetNo202() {
    Simulation.explore(
        1,
        sim ->
            withGateway(
                sim,
                request -> Response.of(204),
                (gateway, database) -> {
                  String noPayload = "{\"url\": \"" + SHOP + "\"}";
                  for (String body : List.of("", "{", "[]", "{\"url\": {}}", noPayload)) {
                    assertThat(gateway.post(body).status()).as(body).isEqualTo(400);
                  }
                  assertThat(gateway.submit("ftp://shop/", 1).status()).isEqualTo(400);
                  assertThat(gateway.submit(SHOP, "1".repeat(1 << 20)).status()).isEqualTo(413);
                  Request form = Request.of("POST", "http://gateway/events").withBody("{}");
                  assertThat(gateway.http().handle(form).status()).isEqualTo(415);
                  hideTable(database, true);
                  assertThat(gateway.submit(SHOP, 1).status()).isEqualTo(503);
                  hideTable(database, false);
                  assertThat(gateway.get("/events/1")).contains("No such event");
                }));
  }

  @Test
  void aDeliveryOutlastsAFailingDatabase() {
    Simulation.explore(
        1,
        sim ->
            withGateway(
                sim,
                request -> Response.of(sim.now().toSeconds() < 2 ? 500 : 204),
                (gateway, database) -> {
                  gateway.submit(SHOP, 1);
                  hideTable(database, true);
                  Async.sleep(ofSeconds(5));
                  hideTable(database, false);
                  Async.sleep(ofSeconds(5));
                  assertThat(gateway.get("/events/1")).contains("DELIVERED");
                }));
  }

  private static void hideTable(Statement database, boolean hide) throws SQLException {
    database.execute("ALTER TABLE " + (hide ? "events RENAME TO away" : "away RENAME TO events"));
  }

  @Test
  @Tag("slow")
  void everyEventThatGotA202IsDeliveredThroughKillsAndBrokenLinks() {
    Simulation.explore(
        10,
        sim -> {
          Set<String> accepted = new HashSet<>();
          Set<String> delivered = new HashSet<>();
          sim.chaos(ofSeconds(10), KILL, PARTITION, RESET);
          Handler receiver =
              request -> {
                String payload = request.text();
                Async.sleep(ofSeconds(1));
                delivered.add(payload);
                return Response.of(204);
              };
          withGateway(
              sim,
              receiver,
              (gateway, database) -> {
                for (int event = 0; event < 20; event++) {
                  try {
                    if (gateway.submit(SHOP, event).status() == 202) {
                      accepted.add(Integer.toString(event));
                    }
                  } catch (IOException down) {
                    sim.sometimes("the gateway cannot be reached", true);
                  }
                  Async.sleep(ofMillis(400));
                }
                sim.awaitCalm();
                Async.sleep(ofHours(1));
                sim.sometimes("events are accepted", !accepted.isEmpty());
                assertThat(delivered).containsAll(accepted);
              });
        });
  }
}
