package io.dueloop.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.net.Server;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import io.dueloop.task.TaskDump;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A connection each of whose requests needs a new task, whatever the kind of thread. */
class SuccessorTest extends ServerFixture {
  private final Set<Task<?>> used = new HashSet<>();

  /** A task that has been asked for is not used again. */
  private final Handler keepsItsTask =
      request -> {
        used.add(Task.current());
        return Response.text(request.path());
      };

  private Peer afterTwoRequests(Server server) throws Exception {
    Peer peer = connect(server);
    peer.ask("GET /");
    peer.ask("GET /");
    return peer;
  }

  @Test
  void theAnswersToPipelinedRequestsArriveTogether() throws Exception {
    inTask(
        () -> {
          Peer peer = serve(keepsItsTask).send(head("GET /").repeat(16));
          ByteBuffer first = ByteBuffer.allocate(1 << 16);
          int count = peer.connection().read(first);
          assertThat(new String(first.array(), 0, count, ISO_8859_1).split("200 OK")).hasSize(17);
        });
    assertThat(used).hasSize(16);
  }

  @Test
  void endedTasksDoNotPileUp() throws Exception {
    inTask(
        () -> {
          Peer peer = afterTwoRequests(Http.listen(ANY_PORT, keepsItsTask));
          int tasks = loop.stats().tasks();
          for (int i = 0; i < 500; i++) {
            assertThat(peer.ask("GET /" + i).body()).isEqualTo("/" + i);
          }
          assertThat(loop.stats().tasks()).isEqualTo(tasks);
        });
  }

  /** Such as a span for each task, which links to that of its spawner. */
  @Test
  void aContextThatNestsGetsNoDeeperWithEachRequest() throws Exception {
    ThreadLocal<Integer> depth = ThreadLocal.withInitial(() -> 0);
    EventLoop nesting =
        build(
            EventLoop.builder()
                .clock(clock)
                .propagate(
                    work -> {
                      int captured = depth.get();
                      return () -> {
                        int own = depth.get();
                        depth.set(captured + 1);
                        try {
                          work.run();
                        } finally {
                          depth.set(own);
                        }
                      };
                    }));
    Async.run(
        nesting,
        () -> {
          Peer peer = serve(request -> Response.text("" + depth.get()));
          peer.ask("GET /");
          String second = peer.ask("GET /").body();
          for (int i = 0; i < 20; i++) {
            assertThat(peer.ask("GET /").body()).isEqualTo(second);
          }
        });
  }

  /** As the MDC often is: copied once, and cleared in place of restored. */
  @Test
  void aContextThatAHandlerChangesIsWholeAndNewForEachRequest() throws Exception {
    ThreadLocal<StringBuilder> context = ThreadLocal.withInitial(StringBuilder::new);
    EventLoop copying =
        build(
            EventLoop.builder()
                .clock(clock)
                .propagate(
                    work -> {
                      StringBuilder copy = new StringBuilder(context.get());
                      return () -> {
                        context.set(copy);
                        try {
                          work.run();
                        } finally {
                          context.remove();
                        }
                      };
                    }));
    Async.run(
        copying,
        () -> {
          context.get().append("listen");
          Peer peer = serve(request -> Response.text("" + context.get().append(request.path())));
          for (int i = 0; i < 5; i++) {
            assertThat(peer.ask("GET /" + i).body()).isEqualTo("listen/" + i);
          }
        });
  }

  @Test
  void aDumpShowsALaterRequestUnderItsConnectionAndTellsItFromTheNext() throws Exception {
    inTask(
        () -> {
          Handler stuck =
              request ->
                  request.path().equals("/stuck")
                      ? new Promise<Response>().await()
                      : keepsItsTask.handle(request);
          afterTwoRequests(Http.listen(ANY_PORT, stuck)).send(head("GET /stuck"));
          Async.sleep(ofSeconds(1));
          assertThat(TaskDump.of(loop).tasks())
              .filteredOn(task -> task.name().startsWith("connection "))
              .flatMap(TaskDump.Entry::children)
              .map(TaskDump.Entry::awaiting)
              .containsExactly("a promise", "the input that starts it");
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aClientThatLeavesInAnyIterationLeavesNothing(boolean resets) throws Exception {
    inTask(
        () -> {
          Server server = Http.listen(ANY_PORT, keepsItsTask);
          for (int iterations = 0; iterations < 12; iterations++) {
            Peer peer = afterTwoRequests(server);
            peer.send(head("POST /", "Content-Length: 2") + "ab" + head("GET /").repeat(2));
            for (int i = 0; i < iterations; i++) {
              Async.yieldNow();
            }
            if (!resets) {
              peer.connection().shutdownOutput();
              assertThat(peer.rest().split("200 OK")).hasSize(4);
            }
            peer.connection().abort();
            Async.sleep(ofSeconds(1));
            assertThat(loop.stats().tasks()).isOne();
          }
        });
  }

  @Test
  void aHandlerThatCancelsOrInterruptsItselfHarmsNoLaterRequest() throws Exception {
    inTask(
        () -> {
          Peer peer =
              serve(
                  request -> {
                    if (request.path().equals("/cancel")) {
                      Task.current().cancel();
                    } else {
                      Thread.currentThread().interrupt();
                    }
                    return Response.text(request.path());
                  });
          for (String path : new String[] {"/cancel", "/interrupt", "/cancel", "/interrupt"}) {
            assertThat(peer.ask("GET " + path).body()).isEqualTo(path);
          }
          peer.assertServesNext();
        });
  }

  @Test
  void aLaterRequestMayOpenAWebSocketThatOutlastsTheLimitOnIdling() throws Exception {
    inTask(
        () -> {
          Response late =
              Response.webSocket(
                  socket -> {
                    Async.sleep(ofSeconds(80));
                    socket.send("hi");
                  });
          Peer peer =
              afterTwoRequests(
                  Http.listen(
                      ANY_PORT,
                      DEFAULTS.withPingTimeout(ofSeconds(600)),
                      request ->
                          request.path().equals("/ws") ? late : keepsItsTask.handle(request)));
          peer.send(
              head(
                  "GET /ws",
                  "Connection: Upgrade",
                  "Upgrade: websocket",
                  "Sec-WebSocket-Version: 13",
                  "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ=="));
          assertThat(peer.replyHead().status()).isEqualTo(101);
          assertThat(peer.text(4)).endsWith("hi");
        });
  }

  @Test
  void anIdleConnectionEndsCleanlyAtItsLimitWhateverEmptyLinesItSends() throws Exception {
    inTask(
        () -> {
          Server server = Http.listen(ANY_PORT, keepsItsTask);
          Peer silent = afterTwoRequests(server);
          Peer chatty = afterTwoRequests(server);
          Async.sleep(ofSeconds(10));
          note(chatty.send("\r\n").rest());
          note(silent.rest());
        });
    assertThat(log).containsExactly("@75000", "@75000");
  }

  @Test
  void aRequestThatCameInTimeIsAnsweredByALoopThatIsLate() throws Exception {
    inTask(
        () -> {
          Peer peer = afterTwoRequests(Http.listen(ANY_PORT, keepsItsTask));
          Async.sleep(ofSeconds(74));
          peer.send(head("GET /late")).connection().flush();
          clock.advance(ofSeconds(2));
          assertThat(peer.reply().body()).isEqualTo("/late");
        });
  }

  @Test
  void shutdownClosesAnIdleConnectionAtOnceAndAnswersARequestThatHasArrived() throws Exception {
    inTask(
        () -> {
          Server server = Http.listen(ANY_PORT, keepsItsTask);
          Peer idle = afterTwoRequests(server);
          Peer arrived = afterTwoRequests(server);
          arrived.send(head("GET /last")).connection().flush();
          server.shutdown(ofSeconds(30));
          note(idle.rest());
          note(arrived.reply().body());
        });
    assertThat(log).containsExactly("@0", "/last@0");
  }

  @Test
  void anErrorFromALaterHandlerGets500AndTheNextRequestIsServed() throws Exception {
    inTask(
        () -> {
          Peer peer =
              afterTwoRequests(
                  Http.listen(
                      ANY_PORT,
                      request -> {
                        Response response = keepsItsTask.handle(request);
                        if (request.path().equals("/broken")) {
                          throw new AssertionError("broken");
                        }
                        return response;
                      }));
          peer.send(head("GET /broken") + head("GET /after"));
          assertThat(peer.reply().status()).isEqualTo(500);
          assertThat(peer.reply().body()).isEqualTo("/after");
        });
    assertThat(takeFailures()).hasSize(1);
  }
}
