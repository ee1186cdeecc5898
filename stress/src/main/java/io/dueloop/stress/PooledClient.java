package io.dueloop.stress;

import static java.time.Duration.ofSeconds;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.HttpOptions;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.http.WebSocket;
import io.dueloop.net.NetOptions;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * Visits to a patient server by tasks that share a small pool. It is never closed, so a connection
 * or a place that a cancelled request has lost shows as a leak, or as a request that is stuck.
 */
final class PooledClient {
  private static final int CONNECTIONS = 3;

  private final AsyncHttpClient client;
  private final String http;
  private final String webSocket;
  private final Tally tally;

  PooledClient(SocketAddress server, NetOptions net, Tally tally) {
    this.tally = tally;
    client =
        AsyncHttpClient.create(
            HttpOptions.defaults()
                .withNet(net)
                .withMaxConnectionsPerOrigin(CONNECTIONS)
                .withIdleTimeout(ofSeconds(1)));
    String rest =
        (net.hasTls() ? "s" : "") + "://127.0.0.1:" + ((InetSocketAddress) server).getPort();
    http = "http" + rest;
    webSocket = "ws" + rest;
  }

  /** Sends more requests at once than there are connections. */
  void sendRequests() {
    TaskGroup.run(
        group -> {
          for (int i = 0; i < 2 * CONNECTIONS; i++) {
            group.spawn(this::sendRequest);
          }
        });
  }

  private void sendRequest() throws IOException {
    String route = Misdeed.oneOf("whole", "streamed", "upload", "unread", "echo", "broken");
    Content content = Content.any(route.equals("upload") ? Site.SIZE_LIMIT : 1_000_000);
    byte[] bytes = content.bytes();
    String url = http + content.path(route);
    Request request =
        switch (route) {
          case "upload", "echo" -> post(url, bytes);
          // Past a limit, a server may close on a body that is unread.
          case "unread" -> post(url, Content.any(1000).bytes());
          default -> Request.get(url);
        };
    try (Response response = client.handle(request)) {
      tally.check(
          response.status() == 200 && Long.toString(content.seed()).equals(response.header("Seed")),
          "the answer to " + url + " is " + response.status() + " " + response.headers());
      if (ThreadLocalRandom.current().nextInt(10) == 0) {
        tally.count("responses that were closed unread", 1);
      } else {
        Expected.read(response.body(), bytes, "bytes through the pool", tally);
      }
    } catch (IOException failure) {
      if (!route.equals("broken")) {
        throw failure;
      }
      tally.count("broken responses that threw", 1);
    }
  }

  private static Request post(String url, byte[] body) {
    Request request = Request.of("POST", url);
    return ThreadLocalRandom.current().nextBoolean()
        ? request.withBody(body)
        : request.withBody(out -> Site.writeInPieces(out, body, body.length));
  }

  /** Time-outs keep cancelling both the sends and the receives, which must lose nothing. */
  void sendMessages() throws IOException {
    List<byte[]> messages =
        Stream.generate(() -> Content.any(Site.SIZE_LIMIT).bytes()).limit(20).toList();
    try (WebSocket socket = client.webSocket(webSocket + "/socket/echo")) {
      TaskGroup.run(
          group -> {
            group.spawn(() -> sendAll(socket, messages));
            for (byte[] message : messages) {
              tally.check(Arrays.equals(receive(socket), message), "an echoed message differs");
              tally.count("bytes of messages matched", message.length);
            }
          });
    }
  }

  private static void sendAll(WebSocket socket, List<byte[]> messages) throws IOException {
    for (int sent = 0; sent < messages.size(); ) {
      byte[] message = messages.get(sent);
      sent += Async.timeoutOrElse(Impatience.moment(), () -> send(socket, message), () -> 0);
    }
  }

  private static int send(WebSocket socket, byte[] message) throws IOException {
    socket.send(message);
    return 1;
  }

  /** No message is empty, so that stands for a time-out. */
  private static byte[] receive(WebSocket socket) throws IOException {
    byte[] bytes;
    do {
      bytes = Async.timeoutOrElse(Impatience.moment(), () -> next(socket), () -> new byte[0]);
    } while (bytes.length == 0);
    return bytes;
  }

  private static byte[] next(WebSocket socket) throws IOException {
    WebSocket.Message message = socket.receive();
    if (message == null) {
      throw new AssertionError("The server closed a WebSocket with " + socket.closeCode());
    }
    return message.bytes();
  }
}
