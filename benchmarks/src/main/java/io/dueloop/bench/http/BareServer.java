package io.dueloop.bench.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.dueloop.bench.harness.Fixtures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;

/**
 * The least that a request which waits could cost. It is no HTTP server: it takes each read for one
 * request, parses nothing, and writes the same bytes a millisecond later.
 */
final class BareServer {
  private record Waiting(SocketChannel peer, long due) {}

  private final Selector selector = Selector.open();
  private final ServerSocketChannel listener = ServerSocketChannel.open();
  private final ArrayDeque<Waiting> waiting = new ArrayDeque<>();
  private final ByteBuffer input = ByteBuffer.allocateDirect(4096);
  private final ByteBuffer reply = ByteBuffer.allocateDirect(256);

  private BareServer() throws IOException {
    String text = "HTTP/1.1 200 OK\r\nContent-Length: " + WebServer.GREETING.length() + "\r\n\r\n";
    reply.put((text + WebServer.GREETING).getBytes(US_ASCII)).flip();
    listener.bind(Fixtures.ANY_PORT, 1024).configureBlocking(false);
    listener.register(selector, SelectionKey.OP_ACCEPT);
  }

  static int listen() throws IOException {
    BareServer server = new BareServer();
    new Thread(server::serve).start();
    return server.listener.socket().getLocalPort();
  }

  private void serve() {
    try {
      while (true) {
        selector.select(this::onReady, waiting.isEmpty() ? 0 : WebServer.WAIT.toMillis());
        for (long now = System.nanoTime(); !waiting.isEmpty() && waiting.peek().due - now <= 0; ) {
          answer(waiting.remove().peer);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void onReady(SelectionKey key) {
    try {
      if (key.channel() instanceof SocketChannel peer) {
        read(peer);
      } else {
        SocketChannel peer = listener.accept().setOption(StandardSocketOptions.TCP_NODELAY, true);
        peer.configureBlocking(false).register(selector, SelectionKey.OP_READ);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void read(SocketChannel peer) throws IOException {
    try {
      if (peer.read(input.clear()) >= 0) {
        waiting.add(new Waiting(peer, System.nanoTime() + WebServer.WAIT.toNanos()));
        return;
      }
    } catch (IOException reset) {
      // wrk ends its turn with replies unread.
    }
    peer.close();
  }

  private void answer(SocketChannel peer) throws IOException {
    try {
      peer.write(reply.rewind());
    } catch (IOException left) {
      peer.close();
    }
  }
}
