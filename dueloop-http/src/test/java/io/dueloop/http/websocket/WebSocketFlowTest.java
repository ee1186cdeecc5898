package io.dueloop.http.websocket;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Http;
import io.dueloop.http.HttpOptions;
import io.dueloop.http.Response;
import io.dueloop.http.WebSocket;
import io.dueloop.sim.Fault;
import io.dueloop.sim.Simulation;
import io.dueloop.sim.SimulationFailure;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Slow and silent peers, and cancellation. */
class WebSocketFlowTest extends WebSocketFixture {
  private static final HttpOptions QUICK_PINGS = DEFAULTS.withPingTimeout(ofMillis(500));

  @Test
  void aSilentPeerIsPingedAndThenDropped() throws Exception {
    inTask(
        () -> {
          RawPeer peer =
              serve(
                  QUICK_PINGS,
                  timed(
                      socket ->
                          assertThatThrownBy(socket::receive)
                              .isInstanceOf(SocketTimeoutException.class)
                              .hasMessageContaining("withPingTimeout")));
          note(peer.frame());
          assertThat(ended.await()).isEqualTo(1000);
        });
    assertThat(log).containsExactly("89@500");
  }

  @Test
  void pingsAreAnsweredWhileTheHandlerDoesNotReceive() throws Exception {
    inTask(
        () -> {
          RawPeer peer =
              serve(
                  QUICK_PINGS,
                  socket -> {
                    Async.sleep(ofSeconds(2));
                    echo(socket);
                  });
          peer.send(RawPeer.TEXT, "early");
          peer.send(RawPeer.PING, "p");
          note(peer.answering());
          note(peer.answering());
        });
    assertThat(log).containsExactly("8a p@0", "81 early@2000");
  }

  @Test
  void aSlowSteadyReaderOfALargeMessageStaysOpenAndHasItsPingAnswered() throws Exception {
    inTask(
        () -> {
          RawPeer peer =
              serve(
                  QUICK_PINGS,
                  socket -> {
                    socket.send(new byte[10 << 20]);
                    echo(socket);
                  });
          peer.send(RawPeer.PING, "p");
          for (int left = 10 << 20; left > 0; ) {
            RawPeer.Frame frame = holdingClock(peer::answering);
            if (frame.first() == RawPeer.PONG) {
              log.add(frame.toString());
            } else {
              left -= frame.payload().remaining();
              Async.sleep(ofMillis(300));
            }
          }
          peer.send(RawPeer.TEXT, "alive");
          peer.assertNext("81 alive");
        });
    assertThat(log).containsExactly("8a p");
  }

  @ParameterizedTest
  @ValueSource(ints = {30 << 10, 100 << 10, 600 << 10})
  void sendSuspendsForAPeerThatDoesNotReadAndACancelledOneSendsNothing(int size) throws Exception {
    inTask(
        () -> {
          Promise<Integer> sent = new Promise<>();
          RawPeer peer =
              serve(
                  DEFAULTS,
                  socket -> {
                    int[] count = {0};
                    assertThatThrownBy(
                            () ->
                                Async.timeout(
                                    ofSeconds(5),
                                    () -> {
                                      for (; count[0] < (64 << 20) / size; count[0]++) {
                                        socket.send(new byte[size]);
                                      }
                                    }))
                        .isInstanceOf(TimeoutException.class);
                    sent.complete(count[0]);
                    socket.send("end");
                  });
          long expected = (long) sent.await() * size;
          long bytes = 0;
          for (RawPeer.Frame frame = holdingClock(peer::answering);
              frame.first() != RawPeer.TEXT;
              frame = holdingClock(peer::answering)) {
            bytes += frame.payload().remaining();
          }
          assertThat(bytes).isEqualTo(expected);
          peer.assertNext("88 1000");
        });
  }

  @Test
  void sendersAndAReceiverThatAreCancelledAtAnyPointLoseAndTearNothing() throws Exception {
    inTaskHoldingClock(
        () -> {
          Random random = new Random(1);
          List<String> sent = new ArrayList<>();
          try (AsyncHttpClient client = AsyncHttpClient.create();
              WebSocket socket =
                  client.webSocket(url("ws", listen(DEFAULTS, WebSocketFixture::echo)))) {
            for (int round = 0; round < 20; round++) {
              List<Task<?>> tasks = new ArrayList<>();
              for (char letter = 'a'; letter < 'd'; letter++) {
                String text =
                    String.valueOf(letter)
                        .repeat(1 + random.nextInt(1 << (10 + random.nextInt(10))));
                tasks.add(
                    Async.spawn(
                        () -> {
                          socket.send(text);
                          sent.add(text);
                        }));
                tasks.add(Async.spawn(() -> log.add(next(socket).text())));
              }
              for (Task<?> task : tasks) {
                for (int turns = random.nextInt(3); turns > 0; turns--) {
                  Async.yieldNow();
                }
                task.cancel();
              }
              Awaitable.allSettled(tasks).await();
            }
            while (log.size() < sent.size()) {
              log.add(next(socket).text());
            }
            socket.send("end");
            assertThat(next(socket).text()).isEqualTo("end");
          }
          assertThat(sent).hasSizeBetween(20, 59);
          assertThat(log.equals(sent)).isTrue();
        });
  }

  @Test
  void aSimulationWithMaskedFramesRepeats() {
    Simulation.Scenario scenario =
        sim -> {
          sim.host(
              "web",
              host ->
                  Http.listen(
                      new InetSocketAddress(80),
                      request -> Response.webSocket(WebSocketFixture::echo)));
          sim.client(
              "app",
              host -> {
                try (AsyncHttpClient client = AsyncHttpClient.create();
                    WebSocket socket = client.webSocket("ws://web/")) {
                  sim.chaos(ofSeconds(1), Fault.Kind.SLOW, Fault.Kind.PAUSE);
                  for (int size : new int[] {0, 125, 126, 65536}) {
                    socket.send(new byte[size]);
                    assertThat(next(socket).bytes()).isEqualTo(new byte[size]);
                  }
                }
                throw new AssertionError("the end");
              });
        };
    // A token holds the run's digest, and only a failure has one.
    for (int run = 0; run < 2; run++) {
      assertThatThrownBy(() -> Simulation.explore(1, scenario))
          .hasMessageContaining("the end")
          .isInstanceOfSatisfying(SimulationFailure.class, failure -> log.add(failure.token()));
    }
    assertThat(log.get(0)).isEqualTo(log.get(1));
  }
}
