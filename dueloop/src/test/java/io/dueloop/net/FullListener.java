package io.dueloop.net;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Assumptions;

/** A listener on loopback whose backlog is full, so that connecting to it hangs. */
final class FullListener implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 1, NetFixture.LOOPBACK);
  private final List<SocketChannel> waiting = new ArrayList<>();

  FullListener() throws IOException {
    try (Socket probe = new Socket()) {
      // These do not give up, so they fill the backlog however slow the kernel is.
      while (waiting.size() < 8) {
        SocketChannel filler = SocketChannel.open();
        waiting.add(filler);
        filler.configureBlocking(false);
        filler.connect(address());
      }
      probe.connect(address(), 50);
    } catch (SocketTimeoutException full) {
      return;
    } catch (ConnectException refused) {
      // Windows does this.
    }
    close();
    Assumptions.abort("A full backlog does not make connecting hang here.");
  }

  InetSocketAddress address() {
    return (InetSocketAddress) listener.getLocalSocketAddress();
  }

  @Override
  public void close() throws IOException {
    for (SocketChannel socket : waiting) {
      socket.close();
    }
    listener.close();
  }
}
