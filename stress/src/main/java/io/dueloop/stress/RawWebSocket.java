package io.dueloop.stress;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/** A client's side of WebSocket over {@link RawHttp}, with none of the code under test. */
final class RawWebSocket {
  // The bits of a frame's first byte.
  static final int FINAL = 0x80;
  static final int CONTINUATION = 0;
  static final int TEXT = 1;
  static final int BINARY = 2;
  static final int CLOSE = 8;
  static final int PING = 9;
  static final int PONG = 10;

  record Frame(int first, String payload) {
    boolean closesWith(int code) {
      return first == (FINAL | CLOSE) && payload.startsWith(code(code));
    }
  }

  private RawWebSocket() {}

  /** Returns the status of the response. */
  static int open(RawHttp http, String path) throws IOException, InterruptedException {
    http.send(
        RawHttp.head(
            "GET",
            path,
            "Connection: Upgrade",
            "Upgrade: websocket",
            "Sec-WebSocket-Version: 13",
            "Sec-WebSocket-Key: c2l4dGVlbiBieXRlcyBvaw=="));
    return http.readHead().status();
  }

  /** The payload of a close frame. */
  static String code(int code) {
    return RawHttp.text(ByteBuffer.allocate(2).putShort((short) code).array());
  }

  /** A masked frame, ready to send. */
  static String frame(int first, String payload) {
    int size = payload.length();
    ByteBuffer frame = ByteBuffer.allocate(14 + size).put((byte) first);
    if (size < 126) {
      frame.put((byte) (0x80 | size));
    } else if (size < 1 << 16) {
      frame.put((byte) (0x80 | 126)).putShort((short) size);
    } else {
      frame.put((byte) (0x80 | 127)).putLong(size);
    }
    byte[] mask = new byte[4];
    ThreadLocalRandom.current().nextBytes(mask);
    frame.put(mask);
    for (int i = 0; i < size; i++) {
      frame.put((byte) (payload.charAt(i) ^ mask[i % 4]));
    }
    return RawHttp.text(Arrays.copyOf(frame.array(), frame.position()));
  }

  static Frame read(RawHttp http) throws IOException {
    byte[] start = http.read(2);
    int size =
        switch (start[1]) {
          case 126 -> ByteBuffer.wrap(http.read(2)).getChar();
          case 127 -> Math.toIntExact(ByteBuffer.wrap(http.read(8)).getLong());
          default -> start[1];
        };
    return new Frame(start[0] & 0xff, RawHttp.text(http.read(size)));
  }
}
