package io.dueloop.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.TaskThreads;
import io.dueloop.testing.OnFastestKind;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@OnFastestKind
class LocalAddressTest extends NetFixture {
  LocalAddressTest(TaskThreads threads) {
    super(threads);
  }

  @Test
  void aFixedPortIsUsedForEachOfAHostsAddressesInTurn() throws Exception {
    SocketAddress from;
    try (SocketChannel probe = SocketChannel.open().bind(ANY_PORT)) {
      from = probe.getLocalAddress();
    }
    NetOptions options =
        PLAIN
            .withLocalAddress(from)
            .withAttemptDelay(Duration.ZERO)
            .withResolver(host -> List.of(LOOPBACK, LOOPBACK));
    try (SocketChannel deaf = SocketChannel.open().bind(ANY_PORT)) {
      int refusing = ((InetSocketAddress) deaf.getLocalAddress()).getPort();
      run(
          () -> {
            assertThatThrownBy(() -> Net.connect("twice.test", refusing, options))
                .isInstanceOf(ConnectException.class)
                .hasMessageNotContaining("Cannot bind")
                .satisfies(failure -> assertThat(failure.getSuppressed()).hasSize(2));
            Server server =
                Net.listen(
                    ANY_PORT,
                    peer -> {
                      peer.write(peer.remoteAddress() + "\n");
                      peer.readLine();
                    });
            Connection client = Net.connect("twice.test", server.port(), options);
            assertThat(client.readLine()).isEqualTo(from.toString());
          });
    }
  }

  @Test
  void aLocalAddressThatIsTakenIsNamedAndLeavesNothingOpen() throws Exception {
    run(
        () -> {
          try (Server server = Net.listen(ANY_PORT, NetFixture::echo)) {
            assertThatThrownBy(
                    () -> Net.connect(server.address(), PLAIN.withLocalAddress(server.address())))
                .isInstanceOf(ConnectException.class)
                .hasMessageContaining("Cannot bind to " + server.address());
          }
        });
    assertNothingLeft(real);
  }

  @Test
  void onlyAResolvedIpAddressIsAllowedAndOnlyForTcp(@TempDir Path directory) throws Exception {
    SocketAddress unix = UnixDomainSocketAddress.of(directory.resolve("s"));
    assertThatThrownBy(() -> PLAIN.withLocalAddress(unix)).hasMessageContaining("Net.adopt");
    assertThatThrownBy(
            () -> PLAIN.withLocalAddress(InetSocketAddress.createUnresolved("a.test", 0)))
        .hasMessageContaining("not resolved");
    run(
        () ->
            assertThatThrownBy(() -> Net.connect(unix, PLAIN.withLocalAddress(ANY_PORT)))
                .hasMessageContaining("without a local address"));
  }
}
