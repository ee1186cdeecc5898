package io.dueloop.http.websocket;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.WebSocket;
import io.dueloop.http.WebSocketHandler;
import io.dueloop.net.Server;
import io.dueloop.sync.AsyncEvent;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import io.dueloop.task.TaskGroup;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a socket and its handler end. */
class WebSocketClosingTest extends WebSocketFixture {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anotherTasksCloseSendsTheOnlyCloseFrame(boolean peerAnswers) throws Exception {
    inTask(
        () -> {
          RawPeer peer =
              serve(
                  DEFAULTS,
                  timed(
                      socket -> {
                        Async.spawn(() -> socket.close(4001, "bye"));
                        echo(socket);
                      }));
          peer.assertNext("88 4001 bye");
          if (peerAnswers) {
            peer.send(RawPeer.CLOSE, "");
          }
          peer.assertEnds();
          assertThat(ended.await()).isEqualTo(peerAnswers ? 0 : 5000);
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void shutdownSends1001AndWaitsForTheCleanUp(boolean receives) throws Exception {
    inTask(
        () -> {
          Server server =
              listen(
                  DEFAULTS,
                  socket -> {
                    try {
                      if (receives) {
                        echo(socket);
                      } else {
                        socket.send(new AsyncQueue<String>().take());
                      }
                    } finally {
                      Async.sleep(ofSeconds(2));
                      note("clean");
                    }
                  });
          RawPeer peer = RawPeer.open(server, RawPeer.REQUEST);
          Task<?> shutdown = Async.spawn(() -> server.shutdown(ofSeconds(20)));
          peer.assertNext("88 1001");
          peer.send(RawPeer.CLOSE, "");
          peer.assertEnds();
          shutdown.await();
          note("down");
        });
    assertThat(log)
        .isEqualTo(
            receives ? List.of("clean@2000", "down@2000") : List.of("clean@3000", "down@3000"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aHandlerThatThrowsGets1011AndOneReport(boolean error) throws Exception {
    inTask(
        () -> {
          Server server =
              listen(
                  DEFAULTS,
                  socket -> {
                    if (error) {
                      throw new AssertionError("secret");
                    }
                    throw new IOException("secret");
                  });
          RawPeer peer = RawPeer.open(server, RawPeer.REQUEST);
          peer.assertNext("88 1011");
          peer.send(RawPeer.CLOSE, "");
          peer.assertEnds();
          server.shutdown(ofSeconds(5));
        });
    assertThat(takeFailures())
        .singleElement()
        .satisfies(failure -> assertThat(failure.error()).hasMessage("secret"));
  }

  @ParameterizedTest
  @CsvSource({"receives, 0", "sends, 300", "waits, 1000", "subscribes, 60000"})
  void aHandlerEndsUnreportedAfterItsPeerLeaves(String kind, long millis) throws Exception {
    inTask(
        () -> {
          RawPeer peer =
              serve(
                  DEFAULTS,
                  timed(
                      socket -> {
                        if (kind.equals("subscribes")) {
                          next(socket);
                        }
                        socket.send("ready");
                        switch (kind) {
                          case "receives" ->
                              TaskGroup.run(group -> group.spawn(() -> echo(socket)));
                          case "sends" -> {
                            Async.sleep(ofMillis(300));
                            socket.send("more");
                          }
                          default -> new AsyncEvent().await();
                        }
                      }));
          if (kind.equals("subscribes")) {
            peer.send(RawPeer.TEXT, "topic");
          }
          peer.assertNext("81 ready");
          peer.connection().abort();
          assertThat(ended.await()).isEqualTo(millis);
        });
  }

  @Test
  void aSlowHandlerGetsAllThatCameBeforeTheClose() throws Exception {
    inTask(
        () -> {
          RawPeer peer =
              serve(
                  DEFAULTS,
                  timed(
                      socket -> {
                        for (int i = 0; i < 3; i++) {
                          Async.sleep(ofSeconds(50));
                          log.add(next(socket).text());
                        }
                        assertThat(socket.receive()).isNull();
                      }));
          for (String text : List.of("a", "b", "c")) {
            peer.send(RawPeer.TEXT, text);
          }
          peer.send(RawPeer.CLOSE, "");
          peer.assertNext("88");
          ended.await();
        });
    assertThat(log).containsExactly("a", "b", "c");
  }

  @Test
  void aLoopThatClosesUnderAnOpenSocketEndsItAndReportsNothing() throws Exception {
    CompletableFuture<Integer> code = new CompletableFuture<>();
    WebSocketHandler handler =
        socket -> {
          try {
            socket.send("ready");
            echo(socket);
          } finally {
            code.complete(socket.closeCode());
          }
        };
    Server server = Async.submit(realLoop().start(), () -> listen(DEFAULTS, handler)).get();
    try (EventLoop clients = realLoop()) {
      Async.run(clients, () -> next(AsyncHttpClient.create().webSocket(url("ws", server))));
    }
    assertThat(takeFailures()).isEmpty();
    assertThat(code.get()).isEqualTo(1006);
  }

  @Test
  void cancellingAHandlerDropsAPeerThatDoesNotReadAtOnce() throws Exception {
    inTask(
        () -> {
          Promise<Task<?>> handler = new Promise<>();
          Server server =
              listen(
                  DEFAULTS,
                  socket -> {
                    handler.complete(Task.current());
                    TaskGroup.run(
                        group -> {
                          group.spawn(() -> echo(socket));
                          while (true) {
                            socket.send(new byte[50_000]);
                          }
                        });
                  });
          RawPeer peer = RawPeer.open(server, RawPeer.REQUEST);
          Async.sleep(ofSeconds(1));
          handler.await().cancel();
          server.shutdown(ofSeconds(20));
          note("down");
          assertThatThrownBy(
                  () -> {
                    while (true) {
                      peer.frame();
                    }
                  })
              .isInstanceOf(IOException.class);
        });
    assertThat(log).containsExactly("down@1000");
  }

  @Test
  void aClientThatSendsClosesAndExitsLosesNothing() throws Exception {
    CompletableFuture<String> seen = new CompletableFuture<>();
    Server server =
        Async.submit(
                realLoop().start(),
                () ->
                    listen(
                        DEFAULTS,
                        socket ->
                            seen.complete(
                                next(socket).bytes().length
                                    + " "
                                    + socket.receive()
                                    + " "
                                    + socket.closeCode())))
            .get();
    Async.run(
        () -> {
          try (AsyncHttpClient client = AsyncHttpClient.create();
              WebSocket socket = client.webSocket(url("ws", server))) {
            socket.send(new byte[8 << 20]);
          }
        });
    assertThat(seen.get(50, TimeUnit.SECONDS)).isEqualTo((8 << 20) + " null 1000");
  }
}
