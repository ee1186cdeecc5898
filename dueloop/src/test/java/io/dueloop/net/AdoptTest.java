package io.dueloop.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.TaskThreads;
import io.dueloop.internal.socket.Sockets;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.Certificates;
import io.dueloop.testing.OnFastestKind;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import javax.net.ssl.SSLException;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@OnFastestKind
class AdoptTest extends NetFixture {
  AdoptTest(TaskThreads threads) {
    super(threads);
  }

  @ParameterizedTest
  @EnumSource(Security.class)
  void bothEndsOfABlockingConnectionCanBeAdopted(Security security) throws Exception {
    try (ServerSocketChannel listener = ServerSocketChannel.open().bind(ANY_PORT);
        SocketChannel near = SocketChannel.open(listener.getLocalAddress());
        SocketChannel far = listener.accept()) {
      near.setOption(StandardSocketOptions.SO_LINGER, 60);
      run(
          () -> {
            Task<?> server =
                Async.spawn(
                    () -> {
                      try (Connection peer = Net.adopt(far, security.server())) {
                        peer.write(peer.readLine() + "!\n");
                      }
                    });
            try (Connection client = Net.adopt(near, security.client())) {
              assertThat(near.getOption(StandardSocketOptions.SO_LINGER)).isNegative();
              assertThat(client.tlsSession() == null).isEqualTo(security == Security.NONE);
              client.write("hello\n");
              assertThat(readAll(client)).asString().isEqualTo("hello!\n");
            }
            server.await();
            until(() -> !near.isOpen() && !far.isOpen());
          });
    }
  }

  @Test
  void anAdoptionThatIsCancelledClosesTheChannelInWhicheverIteration() throws Exception {
    try (ServerSocketChannel silent = ServerSocketChannel.open().bind(ANY_PORT)) {
      run(
          () -> {
            for (int iterations = 1; iterations < 8; iterations++) {
              SocketChannel channel = SocketChannel.open(silent.getLocalAddress());
              Task<?> adopting = Async.spawn(() -> Net.adopt(channel, Security.TLS_13.client()));
              yieldTimes(iterations);
              adopting.cancel();
              until(adopting::isDone);
              assertThat(adopting.isCancelled()).isTrue();
              assertThat(channel.isOpen()).isFalse();
            }
          });
    }
    assertNothingLeft(real);
  }

  @Test
  void aWrongNameOrAnErrorFromTheSettingsFailsTheAdoptionAndClosesTheChannel() throws Exception {
    run(
        () -> {
          Server server = Net.listen(ANY_PORT, Security.TLS_13.server(), NetFixture::echo);
          Tls tls = Tls.client(Certificates.client());
          SocketChannel first = SocketChannel.open(server.address());
          assertThatThrownBy(
                  () -> Net.adopt(first, PLAIN.withTls(tls.withPeerName("other.invalid"))))
              .isInstanceOf(SSLException.class);
          SocketChannel second = SocketChannel.open(server.address());
          Tls broken =
              tls.withParameters(
                  parameters -> {
                    throw new LinkageError("from the settings");
                  });
          assertThatThrownBy(() -> Net.adopt(second, PLAIN.withTls(broken)))
              .isInstanceOf(LinkageError.class);
          assertThat(List.of(first, second)).noneMatch(SocketChannel::isOpen);
        });
  }

  @Test
  void aChannelThatIsNotReadyIsRefusedAndClosed() throws Exception {
    run(
        () -> {
          SocketChannel channel = SocketChannel.open();
          ServerSocketChannel listener = ServerSocketChannel.open();
          assertThatThrownBy(() -> Net.adopt(channel))
              .isInstanceOf(IllegalArgumentException.class)
              .hasMessageContaining("not connected");
          assertThatThrownBy(() -> Net.adopt(channel)).hasMessageContaining("is closed");
          assertThatThrownBy(() -> Net.listen(listener, PLAIN, NetFixture::echo))
              .isInstanceOf(IllegalArgumentException.class)
              .hasMessageContaining("not bound");
          assertThatThrownBy(() -> Net.listen(listener, PLAIN, NetFixture::echo))
              .hasMessageContaining("is closed");
        });
  }

  @ParameterizedTest
  @EnumSource(Security.class)
  void aBoundChannelIsServedAndClosesWithItsLoop(Security security) throws Exception {
    ServerSocketChannel bound = ServerSocketChannel.open().bind(ANY_PORT);
    run(
        () -> {
          Server server = Net.listen(bound, security.server(), NetFixture::echo);
          assertThat(server.address()).isEqualTo(bound.getLocalAddress());
          Connection client = Net.connect(server.address(), security.client());
          client.write("hello\n");
          assertThat(client.readLine()).isEqualTo("hello");
        });
    real.close();
    assertThat(bound.isOpen()).isFalse();
  }

  @Test
  void theFileOfAnAdoptedUnixListenerStays(@TempDir Path directory) throws Exception {
    UnixDomainSocketAddress at = UnixDomainSocketAddress.of(directory.resolve("s"));
    run(
        () -> {
          ServerSocketChannel bound =
              ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(at);
          Server server = Net.listen(bound, PLAIN, peer -> peer.write("hello\n"));
          assertThat(readLineAndClose(Net.adopt(SocketChannel.open(at)))).isEqualTo("hello");
          server.close();
          assertThat(bound.isOpen()).isFalse();
        });
    assertThat(at.getPath()).exists();
  }

  @Test
  void keepAliveFindsADeadPeerWithinTwoMinutesUnlessItIsSetOtherwise() throws Exception {
    try (ServerSocket listener = Security.NONE.jdkServer()) {
      run(
          () -> {
            for (NetOptions options :
                List.of(PLAIN, PLAIN.withSocketOption(ExtendedSocketOptions.TCP_KEEPIDLE, 5))) {
              SocketChannel channel = SocketChannel.open(listener.getLocalSocketAddress());
              Net.adopt(channel, options);
              assertThat(channel.getOption(StandardSocketOptions.SO_KEEPALIVE)).isTrue();
              log.add(keepAliveSeconds(channel));
            }
          });
    }
    assertThat(log).containsExactly("60 + 60", "5 + 60");
  }

  @Test
  void anAcceptedSocketHasThoseTimesWhetherOrNotItsListenerHadThemWhenThePeerCame()
      throws Exception {
    for (NetOptions options :
        List.of(PLAIN, PLAIN.withSocketOption(ExtendedSocketOptions.TCP_KEEPIDLE, 5))) {
      try (ServerSocketChannel listener = ServerSocketChannel.open().bind(ANY_PORT);
          SocketChannel earlyPeer = SocketChannel.open(listener.getLocalAddress());
          SocketChannel early = listener.accept()) {
        Sockets.prepare(listener, options.values.socketOptions, () -> {});
        listener.configureBlocking(true);
        try (SocketChannel latePeer = SocketChannel.open(listener.getLocalAddress());
            SocketChannel late = listener.accept()) {
          for (SocketChannel accepted : List.of(early, late)) {
            Sockets.prepareAccepted(accepted, options.values.socketOptions, () -> {});
            assertThat(accepted.getOption(StandardSocketOptions.SO_KEEPALIVE)).isTrue();
            log.add(keepAliveSeconds(accepted));
          }
        }
      }
    }
    assertThat(log).containsExactly("60 + 60", "60 + 60", "5 + 60", "5 + 60");
  }

  /** The silence before the first probe, and the time that the probes take. */
  private static String keepAliveSeconds(SocketChannel channel) throws IOException {
    int probing =
        channel.getOption(ExtendedSocketOptions.TCP_KEEPINTERVAL)
            * channel.getOption(ExtendedSocketOptions.TCP_KEEPCOUNT);
    return channel.getOption(ExtendedSocketOptions.TCP_KEEPIDLE) + " + " + probing;
  }
}
