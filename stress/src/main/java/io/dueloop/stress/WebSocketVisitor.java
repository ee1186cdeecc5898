package io.dueloop.stress;

import static io.dueloop.stress.RawHttp.cut;
import static io.dueloop.stress.RawHttp.text;
import static io.dueloop.stress.RawWebSocket.BINARY;
import static io.dueloop.stress.RawWebSocket.CLOSE;
import static io.dueloop.stress.RawWebSocket.CONTINUATION;
import static io.dueloop.stress.RawWebSocket.FINAL;
import static io.dueloop.stress.RawWebSocket.PING;
import static io.dueloop.stress.RawWebSocket.PONG;
import static io.dueloop.stress.RawWebSocket.TEXT;
import static io.dueloop.stress.RawWebSocket.code;
import static io.dueloop.stress.RawWebSocket.frame;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.stress.RawWebSocket.Frame;
import io.dueloop.task.Action;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;

/** One visit to a patient server's WebSocket: messages in fragments, and then some ending. */
record WebSocketVisitor(RawHttp.Target server, Tally tally) implements Action<Exception> {
  private enum Ending {
    CLOSED,
    NO_CLOSE_FRAME,
    CUT_MESSAGE,
    RESET_IN_MESSAGE,
    UNREAD_ECHO,
    BAD_FRAME,
    BAD_TEXT,
    LARGE_MESSAGE
  }

  @Override
  public void run() throws IOException, InterruptedException {
    Ending ending = Misdeed.oneOf(Ending.values());
    try (RawHttp http = new RawHttp(server)) {
      tally.check(RawWebSocket.open(http, "/socket/echo") == 101, "a WebSocket was refused");
      for (int left = ThreadLocalRandom.current().nextInt(5); left > 0; left--) {
        echo(http);
      }
      end(http, ending);
    }
    tally.count("visits by WebSocket, " + ending, 1);
  }

  /** The fragments may part the bytes of a character, and a ping comes between them. */
  private void echo(RawHttp http) throws IOException, InterruptedException {
    int kind = Misdeed.oneOf(TEXT, BINARY);
    String noise = text(Content.any(Site.SIZE_LIMIT / 2).bytes());
    String message = kind == TEXT ? text(noise.getBytes(UTF_8)) : noise;
    if (ThreadLocalRandom.current().nextBoolean()) {
      http.send(frame(FINAL | kind, message));
    } else {
      String first = cut(message);
      String ping = text(Misdeed.noise(126));
      http.send(frame(kind, first) + frame(CONTINUATION, "") + frame(FINAL | PING, ping));
      tally.check(RawWebSocket.read(http).equals(new Frame(FINAL | PONG, ping)), "a pong differs");
      http.send(frame(FINAL | CONTINUATION, message.substring(first.length())));
    }
    Frame frame = readPastPings(http);
    tally.check((frame.first() & ~FINAL) == kind, "an echoed message is of another kind");
    StringBuilder echoed = new StringBuilder(frame.payload());
    while ((frame.first() & FINAL) == 0) {
      frame = readPastPings(http);
      echoed.append(frame.payload());
    }
    tally.check(message.contentEquals(echoed), "an echoed message differs");
    tally.count("bytes of messages matched", message.length());
  }

  /** A server puts pings among much data. */
  private static Frame readPastPings(RawHttp http) throws IOException {
    Frame frame;
    do {
      frame = RawWebSocket.read(http);
    } while (frame.first() == (FINAL | PING));
    return frame;
  }

  private void end(RawHttp http, Ending ending) throws IOException, InterruptedException {
    String noise = text(Content.any(Site.SIZE_LIMIT).bytes());
    String message = frame(BINARY, noise) + frame(FINAL | CONTINUATION, "");
    switch (ending) {
      case CLOSED -> sendClosing(http, 4000, frame(FINAL | CLOSE, code(4000)));
      case NO_CLOSE_FRAME -> sendLast(http, "");
      case CUT_MESSAGE -> sendLast(http, cut(message));
      case RESET_IN_MESSAGE -> {
        http.send(cut(message));
        http.resetOnClose();
      }
      case UNREAD_ECHO -> http.send(message);
      case BAD_FRAME -> sendClosing(http, 1002, badFrames() + message);
      case BAD_TEXT -> sendClosing(http, 1007, frame(FINAL | TEXT, "half of " + (char) 0xc3));
      case LARGE_MESSAGE ->
          sendClosing(
              http,
              1009,
              frame(BINARY, noise) + frame(FINAL | CONTINUATION, "x".repeat(Site.SIZE_LIMIT)));
    }
  }

  private static String badFrames() {
    return Misdeed.oneOf(
        text(new byte[] {(byte) (FINAL | TEXT), 1, 'x'}), // It has no mask.
        frame(FINAL | 0x40 | TEXT, "a reserved bit"),
        frame(FINAL | 3, "a reserved opcode"),
        frame(FINAL | CONTINUATION, "the end of nothing"),
        frame(TEXT, "a message") + frame(FINAL | TEXT, "within another"),
        frame(PING, "a ping in fragments"),
        frame(FINAL | PING, "x".repeat(126)),
        frame(FINAL | CLOSE, "x"),
        frame(FINAL | CLOSE, code(999)));
  }

  private void sendLast(RawHttp http, String part) throws IOException, InterruptedException {
    http.send(part);
    http.endOutput();
    tally.check(http.drain().isEmpty(), "a message that was cut has been answered");
  }

  private void sendClosing(RawHttp http, int code, String frames)
      throws IOException, InterruptedException {
    if (http.offer(frames)) {
      Frame answer = RawWebSocket.read(http);
      tally.check(answer.closesWith(code), "in place of a close with " + code + " came " + answer);
      tally.check(http.drain().isEmpty(), "something came after a close frame");
    } else {
      tally.count("bad frames that were cut off as they were sent", 1);
    }
  }
}
