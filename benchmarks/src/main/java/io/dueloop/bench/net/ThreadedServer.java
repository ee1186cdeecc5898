package io.dueloop.bench.net;

import static io.dueloop.bench.harness.Fixtures.ANY_PORT;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;

/** A server in plain Java, with a virtual thread for each connection. */
final class ThreadedServer implements AutoCloseable {
  private static final int BACKLOG = 4096;

  /** The socket is closed when it returns. */
  interface Handler {
    void serve(Socket socket) throws IOException;
  }

  private final ServerSocket listener;
  private final SocketFactory clients;

  private ThreadedServer(ServerSocketFactory servers, SocketFactory clients, Handler handler)
      throws IOException {
    this.listener = servers.createServerSocket(0, BACKLOG, ANY_PORT.getAddress());
    this.clients = clients;
    Thread.startVirtualThread(() -> accept(handler));
  }

  static ThreadedServer plain(Handler handler) throws IOException {
    return new ThreadedServer(
        ServerSocketFactory.getDefault(), SocketFactory.getDefault(), handler);
  }

  static ThreadedServer overTls(SSLContext tls, Handler handler) throws IOException {
    return new ThreadedServer(tls.getServerSocketFactory(), tls.getSocketFactory(), handler);
  }

  private void accept(Handler handler) {
    try {
      while (true) {
        Socket socket = listener.accept();
        Thread.startVirtualThread(() -> serve(socket, handler));
      }
    } catch (IOException e) {
      if (!listener.isClosed()) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static void serve(Socket socket, Handler handler) {
    try (socket) {
      handler.serve(socket);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Socket connect() throws IOException {
    return clients.createSocket(listener.getInetAddress(), listener.getLocalPort());
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
