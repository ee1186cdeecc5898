package io.dueloop.http;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.http.internal.message.Body;
import io.dueloop.http.internal.message.BodyInput;
import io.dueloop.http.internal.message.Headers;
import io.dueloop.http.internal.message.ResponseMessage;
import io.dueloop.internal.util.ByteQueue;
import io.dueloop.task.Async;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Handlers that fail, and clients that leave. The fixture fails a test on any other report. */
class HandlerFailureTest extends ServerFixture {
  @SuppressWarnings("NullAway") // One handler breaks its contract.
  static Stream<Handler> failing() {
    return Stream.of(
        request -> {
          throw new IOException("secret");
        },
        request -> {
          throw new AssertionError("secret");
        },
        request -> {
          throw new StackOverflowError("secret");
        },
        request -> {
          Promise<Response> other = new Promise<>();
          other.cancel();
          return other.await();
        },
        request -> null,
        request -> Response.of(200).withHeader("Content-Length", "x").withBody(out -> {}));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("failing")
  void aFailureGives500WithNoDetailAndOneReport(Handler handler) throws Exception {
    inTask(
        () -> {
          Peer peer = serve(handler);
          Reply reply = peer.ask("PUT /a?key=secret");
          assertThat(reply.status() + reply.body()).isEqualTo("500Internal Server Error");
          peer.assertServesNext();
        });
    assertThat(takeFailures())
        .singleElement()
        .satisfies(one -> assertThat(one.message()).contains("PUT /a").doesNotContain("secret"));
  }

  @Test
  void anHttpExceptionGivesItsStatusAndNoReport() throws Exception {
    inTask(
        () -> {
          Peer peer =
              serve(
                  request -> {
                    throw new HttpException(409, "Taken");
                  });
          Reply reply = peer.ask("GET /");
          assertThat(reply.status() + reply.body()).isEqualTo("409Taken");
          peer.assertServesNext();
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"throws", "cancelled", "short", "long", "aborts"})
  void aStreamThatFailsHalfWayCannotLookWhole(String how) throws Exception {
    Response response =
        Response.of(200)
            .withBody(
                out -> {
                  out.write("abc");
                  switch (how) {
                    case "throws" -> throw new IllegalStateException();
                    case "cancelled" -> {
                      Task.current().cancel();
                      Async.yieldNow();
                    }
                    case "long" -> out.write("def");
                    case "aborts" -> out.abort();
                    default -> {}
                  }
                });
    boolean declared = how.equals("short") || how.equals("long");
    Handler handler = request -> declared ? response.withHeader("Content-Length", "5") : response;
    inTask(
        () -> {
          for (String request : new String[] {head("GET /"), "GET / HTTP/1.0\r\n\r\n"}) {
            Peer peer = serve(handler).send(head("GET /next") + request);
            assertThat(peer.reply().body()).isEqualTo("next");
            assertThatThrownBy(peer::reply).isInstanceOf(IOException.class);
            assertThat(takeFailures()).hasSize(how.equals("cancelled") ? 0 : 1);
          }
        });
  }

  private Handler twoSteps() {
    return request -> {
      try {
        Async.sleep(ofMillis(100));
        note("second step");
        return Response.text("late");
      } catch (CancelledError cancelled) {
        note("cancelled");
        throw cancelled;
      }
    };
  }

  private void leaveEarly(HttpOptions options, String request, Handler handler) throws Exception {
    inTask(
        () -> {
          Peer peer = serve(options, handler).send(request);
          Async.sleep(ofMillis(50));
          peer.connection().abort();
          Async.sleep(ofMillis(1000));
          assertThat(loop.stats().channels()).as("the listener alone").isOne();
          assertThat(loop.stats().pendingTimers()).isZero();
        });
  }

  @Test
  void aHandlerGoesOnWhenItsClientLeaves() throws Exception {
    leaveEarly(DEFAULTS, head("GET /"), twoSteps());
    assertThat(log).containsExactly("second step@100");
  }

  @Test
  void anOptionCancelsTheHandlerWhenItsClientLeaves() throws Exception {
    leaveEarly(DEFAULTS.withCancelOnDisconnect(), head("GET /"), twoSteps());
    assertThat(log).containsExactly("cancelled@50");
  }

  @Test
  void aLongPollLearnsThatItsClientHasLeft() throws Exception {
    leaveEarly(
        DEFAULTS,
        head("GET /"),
        request -> {
          request.disconnected().await();
          note("left");
          return Response.of(204);
        });
    assertThat(log).containsExactly("left@50");
  }

  @Test
  void writesThrowOnceTheClientHasLeftAndAreNotReportedEvenIfWrapped() throws Exception {
    BodyWriter ticking =
        out -> {
          try {
            while (true) {
              out.write("tick");
              Async.sleep(ofMillis(40));
            }
          } catch (IOException e) {
            note("threw");
            throw new UncheckedIOException(e);
          }
        };
    leaveEarly(DEFAULTS, head("GET /"), request -> Response.of(200).withBody(ticking));
    assertThat(log).containsExactly("threw@80");
  }

  @Test
  void anUploadThatIsGivenUpIsNotReportedEvenIfWrapped() throws Exception {
    leaveEarly(
        DEFAULTS,
        head("POST /", "Content-Length: 5"),
        request -> {
          try {
            return Response.text(request.text());
          } catch (IOException e) {
            note("threw");
            throw new UncheckedIOException(e);
          }
        });
    assertThat(log).containsExactly("threw@50");
  }

  @Test
  void aHandlersOwnFailureIsReportedThoughItsClientHasLeft() throws Exception {
    leaveEarly(
        DEFAULTS,
        head("GET /"),
        request -> {
          request.disconnected().await();
          throw new IOException("The database is down.");
        });
    assertThat(takeFailures()).hasSize(1);
  }

  /** A response as a client returns it, whose body never ends. */
  private Response received() {
    BodyInput endless =
        new BodyInput(100, -1) {
          @Override
          protected boolean fetch(ByteQueue into) {
            Async.sleep(ofMillis(40));
            into.add(ByteBuffer.allocate(1));
            return true;
          }

          @Override
          protected void finished(boolean atEnd) {
            log.add("closed");
          }
        };
    return new ResponseMessage(200, Headers.NONE, new Body.Received(endless));
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET /same", "HEAD /same", "GET /304", "GET /replaced"})
  void aReceivedResponseThatIsPassedOnIsClosedWhateverHappens(String start) throws Exception {
    leaveEarly(
        DEFAULTS,
        head(start),
        new Router()
            .get("/same", request -> received())
            .get("/304", request -> received().withStatus(304))
            .get("/replaced", request -> received().withBody("other")));
    assertThat(log).containsExactly("closed");
  }
}
