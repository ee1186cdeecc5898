package io.dueloop.http;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Server;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.task.Timeout;
import java.io.IOException;
import java.net.StandardSocketOptions;
import org.junit.jupiter.api.Test;

/** The default limits, in virtual time. */
class ServerTimeLimitTest extends ServerFixture {
  private static final int LARGE = 12 << 20;

  @Test
  void aSilentClientIsClosedAtTheLimitOnHeaders() throws Exception {
    inTask(() -> note(serve(echo).rest()));
    assertThat(log).containsExactly("@30000");
  }

  @Test
  void aTrickleOfHeadersGets408AtTheLimit() throws Exception {
    inTask(
        () -> {
          Peer peer = serve(DEFAULTS.withHeaderTimeout(ofSeconds(1)), echo);
          Task<?> trickle = Async.spawn(() -> Async.every(ofMillis(300), () -> peer.send("G")));
          peer.assertRefused(408);
          assertThat(millis()).isEqualTo(1000);
          trickle.cancel();
        });
  }

  @Test
  void aLaterRequestsHeadersAreTimedFromTheirFirstByte() throws Exception {
    inTask(
        () -> {
          Peer peer = serve(echo);
          peer.assertServesNext();
          Async.sleep(ofSeconds(40));
          peer.send("G").assertRefused(408);
          assertThat(millis()).isEqualTo(70_000);
        });
  }

  @Test
  void anIdleConnectionIsClosedAtItsLimitWhateverEmptyLinesItSends() throws Exception {
    inTask(
        () -> {
          Peer peer = serve(echo);
          peer.assertServesNext();
          Async.sleep(ofSeconds(70));
          peer.assertServesNext();
          Async.sleep(ofSeconds(10));
          note(peer.send("\r\n").rest());
        });
    assertThat(log).containsExactly("@145000");
  }

  @Test
  void aSlowHandlerIsCutOffByNoLimit() throws Exception {
    inTask(
        () -> {
          Peer peer =
              serve(
                  request -> {
                    Async.sleep(ofSeconds(500));
                    return Response.text("done");
                  });
          note(peer.ask("GET /").body());
          note(peer.rest());
        });
    assertThat(log).containsExactly("done@500000", "@575000");
  }

  @Test
  void theLimitsCanBeLifted() throws Exception {
    HttpOptions none =
        DEFAULTS
            .withHeaderTimeout(Timeout.NEVER)
            .withIdleTimeout(Timeout.NEVER)
            .withStallTimeout(Timeout.NEVER);
    inTask(
        () -> {
          Peer peer = serve(none, request -> Response.of(200).withBody(new byte[1 << 20]));
          for (int i = 0; i < 2; i++) {
            Async.sleep(ofSeconds(1000));
            assertThat(peer.ask("GET /").body().length()).isEqualTo(1 << 20);
          }
        });
  }

  @Test
  void aBodyThatStallsGets408AndOneThatMovesDoesNot() throws Exception {
    inTask(
        () -> {
          Peer peer = serve(echo).send(head("POST /", "Content-Length: 5"));
          for (int i = 0; i < 3; i++) {
            Async.sleep(ofSeconds(50));
            peer.send("a");
          }
          peer.assertRefused(408);
          assertThat(millis()).isEqualTo(210_000);
        });
  }

  @Test
  void anIgnoredBodyThatNeverComesClosesTheConnection() throws Exception {
    inTask(
        () -> {
          Peer peer = serve(request -> Response.of(401));
          peer.ask("POST /", "Content-Length: 5");
          note(peer.rest());
        });
    assertThat(log).containsExactly("@60000");
  }

  private static Peer askForMuch() throws IOException {
    Server server = Http.listen(ANY_PORT, request -> Response.of(200).withBody(new byte[LARGE]));
    NetOptions small =
        NetOptions.defaults().withSocketOption(StandardSocketOptions.SO_RCVBUF, 64 << 10);
    return new Peer(Net.connect(server.address(), small)).send(head("GET /"));
  }

  @Test
  void aClientThatTakesNothingIsDroppedAndNotReported() throws Exception {
    inTask(
        () -> {
          Peer peer = askForMuch();
          Async.sleep(ofSeconds(200));
          assertThatThrownBy(peer::reply).isInstanceOf(IOException.class);
        });
  }

  @Test
  void aSlowAndSteadyReaderIsNotTakenForAStalledOne() throws Exception {
    int step = 256 << 10;
    inTask(
        () -> {
          Peer peer = askForMuch();
          peer.replyHead();
          for (int i = 0; i < 8; i++) {
            Async.sleep(ofSeconds(20));
            holdingClock(() -> peer.text(step));
          }
          assertThat(holdingClock(() -> peer.text(LARGE - 8 * step)).length()).isPositive();
        });
  }
}
