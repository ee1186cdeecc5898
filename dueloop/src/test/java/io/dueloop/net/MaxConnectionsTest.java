package io.dueloop.net;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.Certificates;
import io.dueloop.testing.OnFastestKind;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@OnFastestKind
class MaxConnectionsTest extends NetFixture {
  private static final NetOptions ONE = PLAIN.withMaxConnections(1);

  private final EventLoop.Builder members;
  private final AtomicInteger served = new AtomicInteger();

  MaxConnectionsTest(TaskThreads threads) {
    super(threads);
    members = EventLoop.builder().taskThreads(threads);
  }

  private void greet(Connection peer) throws IOException {
    served.incrementAndGet();
    peer.write("hello\n");
    peer.readLine();
  }

  private static Connection greeted(Server server) throws IOException {
    Connection client = Net.connect(server.address());
    assertThat(client.readLine()).isEqualTo("hello");
    return client;
  }

  private void assertServedStaysAt(int count) throws Exception {
    roundTrip(Security.NONE);
    assertThat(served).hasValue(count);
  }

  @Test
  void aPeerBeyondTheLimitWaitsUntilAnotherHasLeft() throws Exception {
    run(
        () -> {
          Server server = Net.listen(ANY_PORT, PLAIN.withMaxConnections(2), this::greet);
          Connection first = greeted(server);
          greeted(server);
          Connection third = Net.connect(server.address());
          Net.connect(server.address());
          assertServedStaysAt(2);
          first.close();
          assertThat(third.readLine()).isEqualTo("hello");
          assertServedStaysAt(3);
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"return", "abort", "error", "cancel", "reset", "idle"})
  void everyEndOfAConnectionFreesExactlyItsPlace(String end) throws Exception {
    run(
        () -> {
          NetOptions options = end.equals("idle") ? ONE.withIdleTimeout(ofMillis(50)) : ONE;
          Server server =
              Net.listen(
                  ANY_PORT,
                  options,
                  peer -> {
                    if (served.get() > 0) {
                      greet(peer);
                      Async.sleep(Duration.ofHours(1));
                    }
                    served.incrementAndGet();
                    switch (end) {
                      case "abort" -> peer.abort();
                      case "error" -> throw new AssertionError("from the handler");
                      case "cancel" -> {
                        Task.current().cancel();
                        peer.readLine();
                      }
                      case "reset", "idle" -> peer.readLine();
                      default -> {}
                    }
                  });
          Connection first = Net.connect(server.address());
          until(() -> served.get() == 1);
          if (end.equals("reset")) {
            first.abort();
          }
          Net.connect(server.address()).write("stay\n");
          until(() -> served.get() == 2);
          if (!end.equals("idle")) {
            Net.connect(server.address());
            assertServedStaysAt(2);
          }
        });
    assertThat(takeFailures()).hasSize(end.equals("error") ? 1 : 0);
  }

  @Test
  void aHandshakeHoldsAPlaceUntilItFails() throws Exception {
    run(
        () -> {
          Server server =
              Net.listen(ANY_PORT, Security.TLS_13.server().withMaxConnections(1), this::greet);
          Connection silent = Net.connect(server.address());
          Connection second = Net.connect(server.address());
          Task<?> handshake = Async.spawn(() -> second.startTls(Tls.client(Certificates.client())));
          roundTrip(Security.TLS_13);
          assertThat(handshake.isDone()).isFalse();
          silent.write("this is not TLS\n");
          handshake.await();
          assertThat(second.readLine()).isEqualTo("hello");
        });
  }

  @Test
  void protocolsAreLimitedTooAndOneThatCannotBeMadeFreesItsPlace() throws Exception {
    run(
        () -> {
          Server server =
              Transports.listen(
                  real,
                  ANY_PORT,
                  ONE,
                  () -> {
                    if (served.incrementAndGet() == 1) {
                      throw new AssertionError("from the supplier");
                    }
                    return Transport::write;
                  });
          Net.connect(server.address());
          Connection second = Net.connect(server.address());
          Connection third = Net.connect(server.address());
          third.write("echo\n");
          until(() -> served.get() == 2);
          assertServedStaysAt(2);
          second.close();
          assertThat(third.readLine()).isEqualTo("echo");
        });
    assertThat(takeFailures()).hasSize(1);
  }

  @Test
  void aFullServerThatClosesFreesItsPortAndServesNobodyElse() throws Exception {
    run(
        () -> {
          Server server = Net.listen(ANY_PORT, ONE, this::greet);
          closeAfterPeer(greeted(server));
          Net.connect(server.address());
          server.close();
          Net.listen(server.address(), this::greet).close();
          server.closed().await();
          assertServedStaysAt(1);
        });
  }

  @Test
  void theLimitHoldsOverAllTheLoopsOfAGroup() throws Exception {
    AtomicInteger now = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    try (LoopGroup group = LoopGroup.start(2, members)) {
      run(
          () -> {
            Server server =
                Net.listen(
                    group,
                    ANY_PORT,
                    PLAIN.withMaxConnections(3),
                    peer -> {
                      most.accumulateAndGet(now.incrementAndGet(), Math::max);
                      greet(peer);
                      now.decrementAndGet();
                    });
            List<Connection> clients = new ArrayList<>();
            while (clients.size() < 200) {
              clients.add(Net.connect(server.address()));
            }
            until(() -> served.get() >= 3);
            for (Connection client : clients) {
              assertThat(client.readLine()).isEqualTo("hello");
              client.close();
            }
            server.close();
            server.closed().await();
          });
    }
    assertThat(most).hasValue(3);
  }

  @Test
  void aLoopThatClosesFreesThePlacesOfItsConnections() throws Exception {
    try (LoopGroup group = LoopGroup.start(2, members)) {
      run(
          () -> {
            Server server = Net.listen(group, ANY_PORT, PLAIN.withMaxConnections(2), this::greet);
            closeAfterPeer(greeted(server));
            closeAfterPeer(greeted(server));
            Async.toThread(() -> group.loops().get(0).close());
            closeAfterPeer(greeted(server));
            Net.connect(server.address());
            roundTrip(Security.NONE); // This loop would have accepted it, and the other served it.
            Async.await(Async.submit(group.loops().get(1), () -> roundTrip(Security.NONE)));
            assertThat(served).hasValue(3);
            server.close();
            server.closed().await();
          });
    }
  }

  @Test
  void aFullServerWhoseConnectionsAreElsewhereLetsItsLoopClose() throws Exception {
    try (LoopGroup group = LoopGroup.start(1, members)) {
      Server server = Async.run(real, () -> Net.listen(group, ANY_PORT, ONE, this::greet));
      run(() -> greeted(server));
      real.close();
      Async.run(realLoop(), () -> Net.listen(server.address(), this::greet).close());
    }
    assertThat(takeFailures()).isEmpty();
  }

  @Test
  void aLimitBelowOneIsRefused() {
    assertThatThrownBy(() -> PLAIN.withMaxConnections(0))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("most");
  }
}
