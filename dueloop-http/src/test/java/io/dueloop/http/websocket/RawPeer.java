package io.dueloop.http.websocket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** A client that writes and reads its frames by hand. */
record RawPeer(Connection connection, List<String> head) {
  static final int TEXT = 0x81;
  static final int BINARY = 0x82;
  static final int CLOSE = 0x88;
  static final int PING = 0x89;
  static final int PONG = 0x8a;

  /** The key is the example of RFC 6455. */
  static final String REQUEST =
      """
      GET / HTTP/1.1\r
      Host: h:81\r
      Upgrade: WebSocket\r
      Connection: keep-alive, Upgrade\r
      Sec-WebSocket-Version: 13\r
      Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r
      """;

  record Frame(int first, ByteBuffer payload) {
    /** The first byte, and the payload: for a close frame its code and reason. */
    @Override
    public String toString() {
      ByteBuffer rest = payload.duplicate();
      String code = first == CLOSE && rest.hasRemaining() ? rest.getShort() + " " : "";
      return (Integer.toHexString(first) + " " + code + UTF_8.decode(rest)).strip();
    }
  }

  static RawPeer open(Server server, String request) throws IOException {
    Connection connection = Net.connect(server.address());
    connection.write(request + "\r\n");
    return new RawPeer(connection, readHead(connection));
  }

  static List<String> readHead(Connection connection) throws IOException {
    List<String> head = new ArrayList<>();
    for (String line = connection.readLine();
        !requireNonNull(line).isEmpty();
        line = connection.readLine()) {
      head.add(line);
    }
    return head;
  }

  void send(int first, String text) throws IOException {
    send(first, text.getBytes(UTF_8));
  }

  /** With a mask of zeros. */
  void send(int first, byte[] payload) throws IOException {
    ByteBuffer frame = ByteBuffer.allocate(14 + payload.length).put((byte) first);
    if (payload.length < 126) {
      frame.put((byte) (0x80 | payload.length));
    } else if (payload.length < 65536) {
      frame.put((byte) 0xfe).putShort((short) payload.length);
    } else {
      frame.put((byte) 0xff).putLong(payload.length);
    }
    connection.write(frame.putInt(0).put(payload).flip());
  }

  void sendHex(String hex) throws IOException {
    connection.write(HexFormat.of().parseHex(hex.replace(" ", "")));
  }

  Frame frame() throws IOException {
    byte[] start = connection.readExactly(2);
    int size = start[1];
    if (size == 126) {
      size = ByteBuffer.wrap(connection.readExactly(2)).getChar();
    } else if (size == 127) {
      size = (int) ByteBuffer.wrap(connection.readExactly(8)).getLong();
    }
    return new Frame(start[0] & 0xff, ByteBuffer.wrap(connection.readExactly(size)));
  }

  /** The next frame but for pings, which it answers. */
  Frame answering() throws IOException {
    Frame frame = frame();
    while (frame.first == PING) {
      send(PONG, UTF_8.decode(frame.payload).toString());
      frame = frame();
    }
    return frame;
  }

  void assertNext(String frame) throws IOException {
    assertThat(answering()).hasToString(frame);
  }

  void assertEnds() throws IOException {
    assertThat(connection.read(ByteBuffer.allocate(1))).isEqualTo(-1);
    connection.close();
  }
}
