package io.dueloop.http;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.VirtualClock;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Server;
import io.dueloop.net.Tls;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import io.dueloop.testing.Certificates;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests that are in order, and the framing of their responses. */
class ServerTest extends ServerFixture {
  private static final Response STREAMED = Response.of(200).withBody(out -> out.write("abc"));

  @Test
  void aResponseHasItsLengthAndTheDateOfTheLoopsClock() throws Exception {
    inTask(
        () -> {
          Peer peer = serve(echo).send(head("GET /a", "Connection: close"));
          assertThat(peer.rest())
              .isEqualTo(
                  "HTTP/1.1 200 OK\r\nDate: Thu, 01 Jan 1970 00:00:00 GMT\r\nConnection: close\r\n"
                      + "Content-Type: text/plain; charset=utf-8\r\nContent-Length: 2\r\n\r\n/a");
          Async.sleep(ofDays(10));
          assertThat(serve(echo).ask("GET /").headers())
              .containsEntry("Date", "Sun, 11 Jan 1970 00:00:00 GMT");
        });
  }

  @Test
  void theHandlersHeadersCannotSpoilTheFraming() throws Exception {
    Response odd =
        Response.text("abc")
            .withHeader("Content-Length", "1")
            .withHeader("Transfer-Encoding", "chunked")
            .withHeader("Date", "own");
    inTask(
        () -> {
          Peer peer = serve(request -> odd);
          Reply reply = peer.ask("GET /");
          assertThat(reply.body()).isEqualTo("abc");
          assertThat(reply.headers())
              .containsEntry("Date", "own")
              .doesNotContainKey("Transfer-Encoding");
          peer.assertServesNext();
        });
  }

  @Test
  void aHandlerCanCloseTheConnection() throws Exception {
    inTask(
        () ->
            serve(request -> Response.of(403).withHeader("Connection", "close"))
                .send(head("GET /") + head("GET /next"))
                .assertRefused(403));
  }

  @Test
  void requestsMayArriveAByteAtATime() throws Exception {
    String requests =
        head("POST /a", CHUNKED)
            + "1;x=y\r\nb\r\n0\r\nTrailer-A: b\r\n\r\n\r\n"
            + head("PUT /c", "Content-Length: 1")
            + "d";
    inTask(
        () -> {
          Peer peer = serve(echo);
          for (int i = 0; i < requests.length(); i++) {
            peer.send(requests.substring(i, i + 1));
            Async.sleep(ofMillis(1));
          }
          assertThat(peer.reply().body() + peer.reply().body()).isEqualTo("/ab/cd");
        });
  }

  @Test
  void pipelinedResponsesLeaveInTheOrderOfTheirRequests() throws Exception {
    inTask(
        () -> {
          Peer peer =
              serve(
                  request -> {
                    Async.sleep(ofMillis(200));
                    return Response.text("slow");
                  });
          peer.send(head("GET /next") + head("GET /slow") + head("GET /next"));
          for (int i = 0; i < 3; i++) {
            note(peer.reply().body());
          }
        });
    assertThat(log).containsExactly("next@0", "slow@200", "next@200");
  }

  @Test
  void aClientThatPipelinesAndDoesNotReadIsNotServedFurther() throws Exception {
    Response large = Response.of(200).withBody(new byte[100_000]);
    inTask(
        () -> {
          Peer peer =
              serve(
                  request -> {
                    log.add("handled");
                    return large;
                  });
          Task<Peer> flood = Async.spawn(() -> peer.send(head("GET /").repeat(10_000)));
          Async.sleep(ofMillis(10_000));
          assertThat(log.size()).isBetween(1, 200);
          flood.cancel();
          peer.connection().abort();
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {204, 304})
  void aStatusWithNoBodyHasNoFramingEither(int status) throws Exception {
    inTask(
        () -> {
          Peer peer = serve(request -> STREAMED.withStatus(status)).send(head("GET /"));
          assertThat(peer.replyHead().headers()).containsOnlyKeys("Date");
          peer.assertServesNext();
        });
  }

  @Test
  void headKeepsAKnownLengthAndSendsNoBody() throws Exception {
    inTask(
        () -> {
          Peer peer = serve(new Router().get("/text", echo).get("/stream", request -> STREAMED));
          assertThat(peer.send(head("HEAD /text")).replyHead().headers())
              .containsEntry("Content-Length", "5");
          assertThat(peer.send(head("HEAD /stream")).replyHead().headers())
              .containsOnlyKeys("Date");
          assertThat(peer.send(head("HEAD /none")).replyHead().status()).isEqualTo(404);
          peer.assertServesNext();
        });
  }

  @Test
  void http10ClosesUnlessItAsksForKeepAlive() throws Exception {
    inTask(
        () -> {
          Peer peer = serve(echo).send("GET /a HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n");
          assertThat(peer.reply().headers()).containsEntry("Connection", "keep-alive");
          peer.send("GET /b HTTP/1.0\r\n\r\n").assertRefused(200);
        });
  }

  @Test
  void http10GetsAStreamWithNoChunks() throws Exception {
    inTask(
        () -> {
          Peer peer = serve(request -> STREAMED);
          assertThat(peer.send("GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n").rest())
              .endsWith("Connection: close\r\n\r\nabc");
        });
  }

  @Test
  void theHostOfAnAbsoluteUrlOverridesTheHeader() throws Exception {
    inTask(
        () -> {
          Peer peer =
              serve(
                  request ->
                      Response.text(request.headers("Host") + request.path() + request.query("q")));
          assertThat(peer.ask("GET http://other:1/a?q=b").body()).isEqualTo("[other:1]/ab");
          assertThat(peer.ask("OPTIONS *").body()).isEqualTo("[h]*null");
        });
  }

  @Test
  void aClientThatHalfClosesStillGetsItsReplies() throws Exception {
    inTask(
        () -> {
          Peer peer =
              serve(
                  request -> {
                    Async.sleep(ofMillis(100));
                    return Response.text(String.valueOf(request.remoteAddress()));
                  });
          peer.send(head("GET /") + head("GET /next")).connection().shutdownOutput();
          assertThat(peer.reply().body()).isEqualTo(peer.connection().localAddress().toString());
          assertThat(peer.reply().body()).isEqualTo("next");
          assertThat(peer.rest()).isEmpty();
        });
  }

  @Test
  void aFileIsSentAndAMissingOneOrADirectoryGets404(@TempDir Path folder) throws Exception {
    String text = "0123456789".repeat(100_000);
    Files.writeString(folder.resolve("a.txt"), text);
    Router files =
        new Router()
            .get("/{*rest}", request -> Response.file(folder.resolve(request.param("rest"))));
    inTaskHoldingClock(
        () -> {
          Peer peer = serve(files);
          Reply reply = peer.ask("GET /a.txt");
          assertThat(reply.body().equals(text)).isTrue();
          assertThat(reply.headers()).containsEntry("Content-Type", "text/plain; charset=utf-8");
          assertThat(peer.ask("GET /b.txt").body()).isEqualTo("Not Found");
          assertThat(peer.ask("GET /").status()).isEqualTo(404);
          peer.assertServesNext();
        });
  }

  @Test
  void oneLargeWriteOfAStreamArrivesWhole() throws Exception {
    String text = "0123456".repeat(100_000);
    inTaskHoldingClock(
        () -> {
          Peer peer = serve(request -> Response.of(200).withBody(out -> out.write(text)));
          assertThat(peer.ask("GET /").body().equals(text)).isTrue();
          peer.assertServesNext();
        });
  }

  @Test
  void tlsComesFromTheNetOptions() throws Exception {
    NetOptions tls = NetOptions.defaults().withTls(Tls.server(Certificates.server()));
    Async.run(
        realLoop(),
        () -> {
          Server server = Http.listen(ANY_PORT, DEFAULTS.withNet(tls), echo);
          Peer peer = new Peer(Net.connectTls("localhost", server.port(), Certificates.client()));
          assertThat(peer.ask("GET /a", "Connection: close").body()).isEqualTo("/a");
          assertThat(peer.rest()).isEmpty();
          peer.connection().close();
        });
  }

  @Test
  void eachRequestStartsWithTheContextOfListen() throws Exception {
    ThreadLocal<String> context = new ThreadLocal<>();
    EventLoop carrying =
        build(
            EventLoop.builder()
                .clock(new VirtualClock())
                .propagate(
                    work -> {
                      String captured = context.get();
                      return () -> {
                        String own = context.get();
                        context.set(captured);
                        try {
                          work.run();
                        } finally {
                          context.set(own);
                        }
                      };
                    }));
    Async.run(
        carrying,
        () -> {
          context.set("listen");
          assertEachSees("listen", context);
        });
  }

  @Test
  void aRequestSeesNoThreadLocalOfAnEarlierOne() throws Exception {
    inTask(
        () -> {
          assertEachSees("null", new ThreadLocal<>());
          assertEachSees("null", new InheritableThreadLocal<>());
        });
  }

  private static void assertEachSees(String expected, ThreadLocal<String> local) throws Exception {
    Peer peer =
        serve(
            request -> {
              String seen = String.valueOf(local.get());
              local.set("left behind");
              return Response.text(seen);
            });
    peer.send(head("GET /").repeat(50));
    for (int i = 0; i < 50; i++) {
      assertThat(peer.reply().body()).isEqualTo(expected);
    }
    for (int i = 0; i < 3; i++) {
      assertThat(peer.ask("GET /").body()).isEqualTo(expected);
    }
  }

  @Test
  void butEachInheritsFromTheLoopsThread() throws Exception {
    InheritableThreadLocal<String> local = new InheritableThreadLocal<>();
    local.set("the loop's");
    try {
      inTask(() -> assertEachSees("the loop's", local));
    } finally {
      local.remove();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 50})
  void whatGrowsAsItIsInheritedDoesNotGrowWithAConnectionsAge(int atOnce) throws Exception {
    InheritableThreadLocal<Integer> generation =
        new InheritableThreadLocal<>() {
          @Override
          protected Integer childValue(Integer parents) {
            return parents + 1;
          }
        };
    generation.set(0);
    try {
      inTask(
          () -> {
            Peer peer = serve(request -> Response.text(generation.get().toString()));
            for (int sent = 0; sent < 300; sent += atOnce) {
              peer.send(head("GET /").repeat(atOnce));
              for (int i = 0; i < atOnce; i++) {
                assertThat(Integer.parseInt(peer.reply().body())).isBetween(1, 70);
              }
            }
          });
    } finally {
      generation.remove();
    }
  }

  @Test
  void aPipelinedRequestThatWaitsHoldsNoEarlierAnswerBack() throws Exception {
    ThreadLocal<String> local = new ThreadLocal<>();
    inTask(
        () -> {
          Promise<String> last = new Promise<>();
          Peer peer =
              serve(
                  request -> {
                    local.set("so that each has a new task");
                    return Response.text(request.path().equals("/last") ? last.await() : "early");
                  });
          peer.send(head("GET /").repeat(5) + head("GET /last"));
          for (int i = 0; i < 5; i++) {
            assertThat(peer.reply().body()).isEqualTo("early");
          }
          last.complete("late");
          assertThat(peer.reply().body()).isEqualTo("late");
        });
  }

  @Test
  void aLateCancellationOrAClassLoaderDoesNotReachTheNextRequest() throws Exception {
    try (URLClassLoader loader = new URLClassLoader(new URL[0])) {
      Router routes =
          new Router()
              .get(
                  "/timer",
                  request -> {
                    loop.callLater(ofMillis(50), Task.current()::cancel);
                    return Response.of(200);
                  })
              .get(
                  "/loader",
                  request -> {
                    Thread.currentThread().setContextClassLoader(loader);
                    return Response.of(200);
                  })
              .get(
                  "/look",
                  request -> {
                    Async.sleep(ofMillis(100));
                    return Response.text(
                        "" + (Thread.currentThread().getContextClassLoader() == loader));
                  });
      inTask(
          () -> {
            Peer peer = serve(routes);
            for (String first : new String[] {"GET /timer", "GET /loader"}) {
              peer.ask(first);
              assertThat(peer.ask("GET /look").body()).isEqualTo("false");
            }
          });
    }
  }

  static boolean tasksAreCarried() {
    return TaskThreads.CARRIED.isAvailable();
  }

  @Test
  @EnabledIf("tasksAreCarried")
  void pipelinedRequestsThatLeaveNoTraceShareATaskAndAnIteration() throws Exception {
    Set<Thread> used = new HashSet<>();
    inTask(
        () -> {
          Peer peer =
              serve(
                  request -> {
                    used.add(Thread.currentThread());
                    log.add("handled");
                    loop.callSoon(() -> log.add("next iteration"));
                    return Response.json("{}");
                  });
          peer.ask("GET /"); // Loading classes may leave thread locals.
          used.clear();
          log.clear();
          peer.send(head("GET /").repeat(16));
          for (int i = 0; i < 16; i++) {
            peer.reply();
          }
        });
    assertThat(used).hasSize(1);
    assertThat(log.subList(0, 16)).containsOnly("handled");
  }
}
