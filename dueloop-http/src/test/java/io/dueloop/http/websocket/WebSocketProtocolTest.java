package io.dueloop.http.websocket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Http;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.http.WebSocket;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The handshake and the frames, against peers that are written by hand. */
class WebSocketProtocolTest extends WebSocketFixture {
  @ParameterizedTest
  @CsvSource({
    "Host: h:81, Host: h:81, 101", "Version: 13, Version: 8, 426",
        "Upgrade: WebSocket, Upgrade: h2c, 426",
    "GET, POST, 400", "ZQ==, ZQ, 400", "Sec-WebSocket-Key, Other, 400"
  })
  void aWrongHandshakeIsRefused(String right, String wrong, int status) throws Exception {
    inTask(
        () ->
            assertThat(
                    RawPeer.open(
                            listen(DEFAULTS, socket -> {}), RawPeer.REQUEST.replace(right, wrong))
                        .head()
                        .get(0))
                .contains(" " + status + " "));
  }

  @ParameterizedTest
  @CsvSource({
    "http://h:81, 101",
    "https://H:81, 101",
    "https://app.test:443, 101",
    "http://app.test, 403",
    "http://h, 403",
    "http://h:810, 403",
    "http://evil.h:81, 403",
    "http://h:81.evil.test, 403",
    "null, 403"
  })
  void onlyTheOwnOriginAndThoseAllowedMayConnect(String origin, int status) throws Exception {
    inTask(
        () -> {
          Server server = listen(DEFAULTS.withAllowedOrigins("https://app.test"), socket -> {});
          assertThat(
                  RawPeer.open(server, RawPeer.REQUEST + "Origin: " + origin + "\r\n")
                      .head()
                      .get(0))
              .contains(" " + status + " ");
        });
  }

  @Test
  void fragmentsAreJoinedAroundControlFramesAndInsideACharacter() throws Exception {
    inTask(
        () -> {
          RawPeer peer = serve(DEFAULTS, WebSocketFixture::echo);
          assertThat(peer.head()).contains("Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
          peer.sendHex("01 82 00000000 61c3");
          peer.send(RawPeer.PING, "p");
          peer.assertNext("8a p");
          peer.send(RawPeer.PONG, "unasked");
          peer.send(0, "");
          peer.sendHex("80 81 00000000 a9  81 80 00000000  88 80 00000000");
          peer.assertNext("81 aé");
          peer.assertNext("81");
          peer.assertNext("88");
          peer.assertEnds();
        });
  }

  @ParameterizedTest
  @CsvSource({
    "no mask, 81 01 61, 1002",
    "reserved bit, c1 80 00000000, 1002",
    "reserved opcode, 83 80 00000000, 1002",
    "fragmented ping, 09 80 00000000, 1002",
    "long ping, 89 fe 007e, 1002",
    "stray continuation, 80 80 00000000, 1002",
    "message in a message, 01 80 00000000 81 80 00000000, 1002",
    "negative length, 82 ff 8000000000000000, 1002",
    "half a code, 88 81 00000000 03, 1002",
    "code 1005, 88 82 00000000 03ed, 1002",
    "bad reason, 88 83 00000000 03e8ff, 1007",
    "cut character, 81 81 00000000 c3, 1007",
    "surrogate, 81 83 00000000 eda080, 1007",
    "overlong, 81 82 00000000 c080, 1007",
    "past Unicode, 81 84 00000000 f4908080, 1007",
    "header alone, 82 fe 00c9, 1009",
    "huge header, 82 ff 7fffffffffffffff, 1009",
    "header of a later fragment, 02 81 00000000 00 80 fe 00c8, 1009"
  })
  void badInputClosesWithItsCodeAndReceiveThrows(String what, String hex, int code)
      throws Exception {
    inTask(
        () -> {
          RawPeer peer =
              serve(
                  DEFAULTS.withMessageLimit(200),
                  timed(
                      socket -> {
                        assertThat(next(socket).bytes()).hasSize(200);
                        assertThatThrownBy(socket::receive).isInstanceOf(IOException.class);
                      }));
          peer.send(RawPeer.BINARY, new byte[200]);
          peer.sendHex(hex);
          assertThat(peer.frame().toString()).as(what).startsWith("88 " + code);
          peer.assertEnds();
          assertThat(ended.await()).isZero();
        });
  }

  @Test
  void aFrameThatComesWithThe101IsReceivedAndAnEndWithNoCloseFrameThrows() throws Exception {
    inTask(
        () -> {
          Server server =
              Net.listen(
                  ANY_PORT,
                  peer -> {
                    String key =
                        RawPeer.readHead(peer).stream()
                            .filter(line -> line.startsWith("Sec-WebSocket-Key"))
                            .findAny()
                            .orElseThrow()
                            .substring(19);
                    byte[] hash =
                        MessageDigest.getInstance("SHA-1")
                            .digest((key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11").getBytes(UTF_8));
                    peer.write(
                        "HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: upgrade\r\nSec-WebSocket-Accept: "
                            + Base64.getEncoder().encodeToString(hash)
                            + "\r\n\r\n");
                    peer.write(new byte[] {-127, 2, 'h', 'i'});
                  });
          try (AsyncHttpClient client = AsyncHttpClient.create();
              WebSocket socket = client.webSocket(url("ws", server))) {
            assertThat(next(socket).text()).isEqualTo("hi");
            assertThatThrownBy(socket::receive).hasMessageContaining("no close frame");
            assertThat(socket.closeCode()).isEqualTo(1006);
          }
        });
  }

  @Test
  void bothEndsLearnTheSubprotocolAndTheCloseCode() throws Exception {
    inTask(
        () -> {
          Server server =
              Http.listen(
                  ANY_PORT,
                  request ->
                      Response.webSocket(
                              socket -> socket.close(4000, socket.subprotocol() + "é".repeat(100)))
                          .withHeader("Sec-WebSocket-Protocol", "v2"));
          try (AsyncHttpClient client = AsyncHttpClient.create();
              WebSocket socket =
                  client.webSocket(
                      Request.get(url("http", server))
                          .withHeader("Sec-WebSocket-Protocol", "v1, v2"))) {
            assertThat(socket.subprotocol()).isEqualTo("v2");
            assertThatIllegalArgumentException().isThrownBy(() -> socket.close(1005, ""));
            assertThat(socket.receive()).isNull();
            assertThat(socket.closeCode()).isEqualTo(4000);
            assertThat(socket.closeReason()).isEqualTo("v2" + "é".repeat(60));
            assertThatThrownBy(() -> socket.send("late")).hasMessageContaining("4000");
          }
        });
  }
}
