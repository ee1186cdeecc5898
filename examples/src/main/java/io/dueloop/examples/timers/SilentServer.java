package io.dueloop.examples.timers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;

/** A server on loopback that takes connections and never answers. */
final class SilentServer implements AutoCloseable {
  private final ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
  private final HttpClient client =
      HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

  SilentServer() throws IOException {}

  /** Makes an HTTP request to it, which blocks the calling thread for 3 seconds. */
  void request() {
    URI uri = URI.create("http://127.0.0.1:" + socket.getLocalPort());
    try {
      client.send(
          HttpRequest.newBuilder(uri).timeout(Duration.ofSeconds(3)).build(),
          HttpResponse.BodyHandlers.discarding());
    } catch (HttpTimeoutException expected) {
      System.out.println("The request timed out");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
