package io.dueloop.internal.socket;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.testing.LoopFixture;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class AcceptorTest extends LoopFixture {
  @Test
  void anErrorThatWasPendingOnOneConnectionDoesNotPauseTheServer() throws Exception {
    EventLoop real = realLoop();
    AtomicInteger calls = new AtomicInteger();
    Acceptor acceptor =
        new Acceptor(
            real,
            ListeningSocket.bind(
                real, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 5, Map.of()),
            new ConnectionLimit(real, ConnectionLimit.NONE),
            accepted -> {
              Sockets.close(accepted);
              real.stop();
            },
            listener -> {
              if (calls.incrementAndGet() <= 3) {
                throw new IOException("Network is unreachable");
              }
              return listener.accept();
            });
    try (SocketChannel unused = SocketChannel.open(acceptor.address())) {
      real.runForever();
    }
    acceptor.close();
    assertThat(calls).hasValueGreaterThan(3);
    assertThat(takeFailures()).isEmpty();
  }
}
