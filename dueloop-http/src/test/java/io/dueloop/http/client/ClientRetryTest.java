package io.dueloop.http.client;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.dueloop.http.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientRetryTest extends ClientFixture {
  private static void dropsTheSecondRequest(Peer peer) throws IOException {
    if (peer.number == 1 && !peer.path().equals("/first")) {
      peer.connection.close();
    } else {
      peer.reply(200, peer.path() + peer.body());
    }
  }

  @Test
  void getOnAConnectionThatTheServerClosesIsRetriedOnANewOne() {
    run(
        ClientRetryTest::dropsTheSecondRequest,
        client -> {
          assertEquals("/first", get(client, "/first").text());
          assertEquals("/second", get(client, "/second").text());
          assertEquals(List.of("GET /first", "GET /second", "GET /second"), requests);
        });
  }

  @Test
  void postIsNeverSentTwice() {
    run(
        ClientRetryTest::dropsTheSecondRequest,
        client -> {
          get(client, "/first");
          assertFails("without a response", () -> client.handle(Request.of("POST", URL + "/pay")));
          assertEquals(List.of("GET /first", "POST /pay"), requests);
        });
  }

  @Test
  void failureOnANewConnectionIsNotRetried() {
    run(
        peer -> peer.connection.close(),
        client -> {
          assertFails("without a response", () -> get(client, "/"));
          assertEquals(1, accepted);
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "HTTP/1.1 2", "HTTP/1.1 103 X\r\n\r\n", "nonsense\r\n"})
  void silenceOrABegunResponseIsNotRetried(String begun) {
    run(
        peer -> {
          if (peer.path().equals("/first")) {
            peer.reply(200, "");
          } else if (!begun.isEmpty()) {
            peer.send(begun);
            peer.connection.close();
          }
        },
        client -> {
          get(client, "/first");
          assertFails(begun.isEmpty() ? "withStallTimeout" : "", () -> get(client, "/second"));
          assertEquals(1, accepted);
          assertEquals(begun.isEmpty() ? 60 : 0, seconds());
        });
  }

  private static void dropsAnUpload(Peer peer) throws IOException {
    if (peer.number == 1 && peer.method().equals("PUT")) {
      peer.read(1024);
      peer.connection.abort();
    } else {
      peer.reply(200, peer.body());
    }
  }

  @Test
  void fileIsSentAgainWhole(@TempDir Path folder) throws IOException {
    String text = "0123456789".repeat(50_000);
    Path file = Files.writeString(folder.resolve("file"), text);
    run(
        ClientRetryTest::dropsAnUpload,
        client -> {
          get(client, "/");
          assertEquals(text, client.handle(Request.of("PUT", URL).withBody(file)).text());
          assertEquals(2, accepted);
        });
  }

  @Test
  void streamedBodyIsNotSentAgain() {
    run(
        ClientRetryTest::dropsAnUpload,
        client -> {
          get(client, "/");
          Request put = Request.of("PUT", URL).withBody(out -> out.write(new byte[500_000]));
          assertFails("", () -> client.handle(put));
          assertEquals(1, accepted);
        });
  }
}
