package io.dueloop.bench.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.dueloop.bench.harness.Meter;
import io.dueloop.bench.harness.ServerTrial;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The peers of a WebSocket feed. One of them sends a message, and all then read it. */
final class Subscribers {
  private static final int PEERS = 1_000;
  private static final int SIZE = 100;

  /** Few enough to end before a server pings its silent peers. */
  private static final int TURNS = 15;

  private static final int MESSAGES_IN_A_TURN = 10;
  private static final byte[] UPGRADE =
      """
      GET /feed HTTP/1.1\r
      Host: 127.0.0.1\r
      Connection: Upgrade\r
      Upgrade: websocket\r
      Sec-WebSocket-Version: 13\r
      Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r
      \r
      """
          .getBytes(US_ASCII);

  private final List<Socket> sockets = new ArrayList<>();

  private Subscribers(int port) throws IOException {
    for (int i = 0; i < PEERS; i++) {
      Socket socket = new Socket("127.0.0.1", port);
      sockets.add(socket);
      socket.getOutputStream().write(UPGRADE);
      for (int lineFeeds = 0; lineFeeds < 2; ) {
        int next = socket.getInputStream().read();
        Meter.check(next >= 0, "the server refused a WebSocket");
        lineFeeds = next == '\n' ? lineFeeds + 1 : next == '\r' ? lineFeeds : 0;
      }
    }
  }

  static ServerTrial against(List<String> command) {
    return new ServerTrial(() -> command, port -> new Subscribers(port)::takeTurn, TURNS);
  }

  private long takeTurn() throws IOException {
    for (int i = 0; i < MESSAGES_IN_A_TURN; i++) {
      sockets.getLast().getOutputStream().write(textFrame(true));
      for (Socket socket : sockets) {
        Meter.check(
            Arrays.equals(socket.getInputStream().readNBytes(2 + SIZE), textFrame(false)),
            "a peer got another message");
      }
    }
    return MESSAGES_IN_A_TURN * PEERS;
  }

  /** A text of zeros. A client's frame has a mask, which is zero too. */
  private static byte[] textFrame(boolean masked) {
    byte[] frame = new byte[(masked ? 6 : 2) + SIZE];
    frame[0] = (byte) 0x81;
    frame[1] = (byte) (masked ? 0x80 | SIZE : SIZE);
    return frame;
  }
}
