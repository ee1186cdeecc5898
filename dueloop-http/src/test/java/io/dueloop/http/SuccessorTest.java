package io.dueloop.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.net.Server;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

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
