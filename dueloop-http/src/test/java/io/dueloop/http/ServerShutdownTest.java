package io.dueloop.http;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Server;
import io.dueloop.net.Tls;
import io.dueloop.task.Async;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import io.dueloop.task.Timeout;
import io.dueloop.testing.Certificates;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No client here closes its end before the server has closed. */
class ServerShutdownTest extends ServerFixture {
  private static Handler after(int millis) {
    return withNext(
        request -> {
          Async.sleep(ofMillis(millis));
          return Response.text("done");
        });
  }

  @Test
  void shutdownClosesUnusedAndIdleConnectionsAtOnceAndAnswersTheBusyOne() throws Exception {
    inTask(
        () -> {
          Server server = Http.listen(ANY_PORT, after(200));
          Peer unused = connect(server);
          Peer idle = connect(server);
          idle.assertServesNext();
          Peer busy = connect(server).send(head("GET /"));
          Async.sleep(ofMillis(10));
          Task<?> shutdown = Async.spawn(() -> server.shutdown(ofSeconds(30)));
          note("unused" + unused.rest());
          note("idle" + idle.rest());
          busy.assertRefused(200);
          shutdown.await();
          note("over");
        });
    assertThat(log).containsExactly("unused@10", "idle@10", "over@200");
  }

  /** The thread local gives each request a new task, and after 64 the connection's own waits. */
  @ParameterizedTest
  @CsvSource({"64, shutdown, 10", "64, close, 10", "64, none, 75000", "65, none, 75000"})
  void aConnectionEndsAlikeWhicheverTaskWaitsForItsNextRequest(int count, String how, long end)
      throws Exception {
    ThreadLocal<String> local = ThreadLocal.withInitial(() -> "done");
    inTask(
        () -> {
          Server server = Http.listen(ANY_PORT, request -> Response.text(local.get()));
          Peer peer = connect(server).send(head("GET /").repeat(count));
          for (int i = 0; i < count; i++) {
            assertThat(peer.reply().body()).isEqualTo("done");
          }
          Async.sleep(ofMillis(10));
          if (how.equals("shutdown")) {
            server.shutdown(ofSeconds(30));
          } else if (how.equals("close")) {
            server.close();
          }
          note(peer.rest());
        });
    assertThat(log).containsExactly("@" + end);
  }

  @Test
  void aRequestThatHasArrivedOrBegunIsStillAnswered() throws Exception {
    inTask(
        () -> {
          Server server = Http.listen(ANY_PORT, after(0));
          Peer begun = connect(server).send("GET / HT");
          Peer arrived = connect(server).send(head("GET /"));
          arrived.connection().flush();
          Task<?> shutdown = Async.spawn(() -> server.shutdown(ofSeconds(30)));
          assertThat(arrived.reply().body()).isEqualTo("done");
          Async.sleep(ofMillis(10));
          begun.send("TP/1.1\r\nHost: h\r\n\r\n").assertRefused(200);
          shutdown.await();
          assertThat(millis()).isEqualTo(10);
        });
  }

  @Test
  void aPeerThatHasNotShakenHandsHoldsNothingUp() throws Exception {
    NetOptions tls = NetOptions.defaults().withTls(Tls.server(Certificates.server()));
    inTask(
        () -> {
          Server server = Http.listen(ANY_PORT, DEFAULTS.withNet(tls), echo);
          connect(server);
          Async.sleep(ofMillis(10));
          server.shutdown(ofSeconds(30));
          assertThat(millis()).isEqualTo(10);
        });
  }

  @Test
  void theEndOfTheGraceCancelsAHandlerAndCutsItsStream() throws Exception {
    BodyWriter endless =
        out -> {
          try {
            Async.sleep(Timeout.NEVER);
          } finally {
            note("clean-up");
          }
        };
    inTask(
        () -> {
          Server server = Http.listen(ANY_PORT, request -> Response.of(200).withBody(endless));
          Peer peer = connect(server).send("GET / HTTP/1.0\r\n\r\n");
          peer.replyHead();
          server.shutdown(ofSeconds(5));
          note("over");
          assertThatThrownBy(peer::rest).isInstanceOf(IOException.class);
        });
    assertThat(log).containsExactly("clean-up@5000", "over@5000");
  }

  @Test
  void shutdownTellsAWebSocketAndWaitsForItsHandler() throws Exception {
    WebSocketHandler reading =
        socket -> {
          try {
            socket.receive();
          } finally {
            Async.sleep(ofMillis(100));
            note("clean-up");
          }
        };
    inTask(
        () -> {
          Server server = Http.listen(ANY_PORT, request -> Response.webSocket(reading));
          Peer peer = connect(server);
          assertThat(peer.ask("GET /").headers()).containsEntry("Upgrade", "websocket");
          peer.send(
              head(
                  "GET /",
                  "Upgrade: websocket",
                  "Connection: Upgrade",
                  "Sec-WebSocket-Version: 13",
                  "Sec-WebSocket-Key: " + "A".repeat(22) + "=="));
          assertThat(peer.replyHead().status()).isEqualTo(101);
          Task<?> shutdown = Async.spawn(() -> server.shutdown(ofSeconds(5)));
          String frameHead = peer.text(2);
          String payload = peer.text(frameHead.charAt(1));
          assertThat(payload.charAt(0) << 8 | payload.charAt(1)).isEqualTo(1001);
          peer.send("\210\200\0\0\0\0"); // An empty close frame, with its mask.
          shutdown.await();
          note("over");
        });
    assertThat(log).containsExactly("clean-up@100", "over@100");
  }

  @Test
  void aHandlerCanShutItsOwnServerDown() throws Exception {
    Promise<Server> own = new Promise<>(loop);
    inTask(
        () -> {
          Handler quit =
              request -> {
                own.await().shutdown(ofSeconds(30));
                return Response.of(202);
              };
          own.complete(Http.listen(ANY_PORT, quit));
          connect(own.await()).send(head("POST /")).assertRefused(202);
          own.await().closed().await();
          assertThat(millis()).isZero();
        });
  }

  @Test
  void aHandlerThatSwallowsItsCancellationGetsNoFurtherRequest() throws Exception {
    inTask(
        () -> {
          Server server =
              Http.listen(
                  ANY_PORT,
                  request -> {
                    try {
                      Async.sleep(ofSeconds(1));
                    } catch (CancelledError swallowed) {
                      note(request.path());
                    }
                    return Response.of(200);
                  });
          connect(server).send(head("GET /a") + head("GET /b"));
          Async.sleep(ofMillis(10));
          server.close();
          server.closed().await();
          note("over");
        });
    assertThat(log).containsExactly("/a@10", "over@10");
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void closingTheServerOrItsLoopInAnyIterationLeavesNothing(boolean wholeLoop, boolean newTasks)
      throws Exception {
    Handler keepsItsTask =
        request -> {
          log.add(Task.current().name());
          return echo.handle(request);
        };
    for (int iterations = 0; iterations < 20; iterations++) {
      int count = iterations;
      EventLoop own = build(EventLoop.builder().clock(clock));
      Async.run(
          own,
          () -> {
            Server server = Http.listen(ANY_PORT, newTasks ? keepsItsTask : echo);
            Peer peer = connect(server);
            peer.send(head("GET /a") + head("POST /b", "Content-Length: 2") + "c");
            for (int i = 0; i < count; i++) {
              Async.yieldNow();
            }
            if (!wholeLoop) {
              server.close();
              server.closed().await();
              peer.connection().abort();
              Async.sleep(ofMillis(1));
              assertThat(own.stats().channels() + own.stats().pendingTimers()).isZero();
              assertThat(own.stats().tasks()).isOne();
            }
          });
      assertThat(own.close(ofSeconds(5))).isTrue();
    }
  }

  @Test
  void aGroupShutsDownGracefullyOnEachLoop() throws Exception {
    CompletableFuture<String> entered = new CompletableFuture<>();
    CompletableFuture<String> release = new CompletableFuture<>();
    Handler held =
        request -> {
          entered.complete("");
          return Response.text(Async.await(release));
        };
    try (LoopGroup group = LoopGroup.start(2, EventLoop.builder())) {
      Async.run(
          realLoop(),
          () -> {
            Server server = Http.listen(group, ANY_PORT, DEFAULTS, withNext(held));
            List<Peer> idle = List.of(connect(server), connect(server));
            for (Peer peer : idle) {
              peer.assertServesNext();
            }
            Peer busy = connect(server).send(head("GET /"));
            Async.await(entered);
            Task<?> shutdown = Async.spawn(() -> server.shutdown(Timeout.NEVER));
            for (Peer peer : idle) {
              assertThat(peer.rest()).isEmpty();
              peer.connection().close();
            }
            release.complete("done");
            busy.assertRefused(200);
            shutdown.await();
            busy.connection().close();
          });
    }
  }
}
