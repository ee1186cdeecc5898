package io.dueloop.stress;

import static io.dueloop.stress.RawHttp.cut;
import static io.dueloop.stress.RawHttp.head;
import static io.dueloop.stress.RawWebSocket.FINAL;
import static io.dueloop.stress.RawWebSocket.PING;

import io.dueloop.stress.RawWebSocket.Frame;
import io.dueloop.task.Action;
import java.io.IOException;

/**
 * One visit to a hasty HTTP server by a client that stops at some point and never leaves. The
 * server has to end the connection, and may do so at any moment.
 */
record SilentVisitor(RawHttp.Target server, Tally tally) implements Action<Exception> {
  private enum Silence {
    NO_REQUEST,
    IN_HEAD,
    ENDLESS_HEAD,
    IN_BODY,
    UNREAD_RESPONSE,
    NO_PONG,
    NO_CLOSE_FRAME,
    UNREAD_MESSAGES
  }

  @Override
  public void run() throws IOException, InterruptedException {
    Silence silence = Misdeed.oneOf(Silence.values());
    try (RawHttp http = new RawHttp(server)) {
      try {
        stopAt(http, silence);
      } catch (IOException hungUp) {
        // That is what it waits for.
      }
    }
    tally.count("silent visits that the server ended, " + silence, 1);
  }

  private void stopAt(RawHttp http, Silence silence) throws IOException, InterruptedException {
    String upload = head("POST", new Content(0, 100).path("upload"), "Content-Length: 100");
    switch (silence) {
      case NO_REQUEST -> tally.check(http.drain().isEmpty(), "no request got an answer");
      case IN_HEAD -> expectTimeOut(http, cut(upload));
      case ENDLESS_HEAD -> {
        http.send("GET /");
        nudge(http, "x");
      }
      case IN_BODY -> expectTimeOut(http, upload + "a part");
      case UNREAD_RESPONSE -> {
        http.send(head("GET", "/endless"));
        nudge(http, "\r\n");
      }
      case NO_PONG, NO_CLOSE_FRAME -> {
        if (open(http, silence == Silence.NO_PONG ? "/socket/echo" : "/socket/closing")) {
          ignoreFrames(http, silence == Silence.NO_CLOSE_FRAME);
        }
      }
      case UNREAD_MESSAGES -> {
        if (open(http, "/socket/endless")) {
          nudge(http, RawWebSocket.frame(FINAL | RawWebSocket.PONG, ""));
        }
      }
    }
  }

  private void expectTimeOut(RawHttp http, String part) throws IOException, InterruptedException {
    http.send(part);
    RawHttp.Head head = http.readHead();
    tally.check(head.status() == 408, "a request that stood still got " + head);
    http.readBody(head);
    tally.check(http.drain().isEmpty(), "something was served after a 408");
  }

  private boolean open(RawHttp http, String path) throws IOException, InterruptedException {
    int status = RawWebSocket.open(http, path);
    tally.check(status == 101 || status == 408, "a WebSocket was refused with " + status);
    return status == 101;
  }

  /** A ping and perhaps a close frame may come, and then the read must throw. */
  private void ignoreFrames(RawHttp http, boolean closing) throws IOException {
    for (int frames = 0; frames < 5; frames++) {
      Frame frame = RawWebSocket.read(http);
      tally.check(
          frame.first() == (FINAL | PING) || (closing && frame.closesWith(1000)),
          "a silent peer was sent " + frame);
    }
    throw new AssertionError("The server keeps a peer that answers no ping.");
  }

  /**
   * A client that does not read learns of the end only when a write throws. A write may count as a
   * sign of life, so the pauses grow. They add up to about a minute.
   */
  private static void nudge(RawHttp http, String bytes) throws IOException, InterruptedException {
    for (long millis = 50; millis < 15_000; millis += millis / 4) {
      Thread.sleep(millis);
      http.send(bytes);
    }
    throw new AssertionError("The server keeps a client that stands still.");
  }
}
