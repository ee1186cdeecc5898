package io.dueloop.agent;

import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.PARTITION;
import static io.dueloop.sim.Fault.Kind.PAUSE;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** What loopback cannot show: names, other hosts, and faults. */
class HostNetworkTest extends AgentFixture {
  private static void echo(SimHost host) throws IOException {
    try (ServerSocket listener = new ServerSocket(7, 50, host.address(7).getAddress())) {
      while (true) {
        try (Socket peer = listener.accept()) {
          peer.getInputStream().transferTo(peer.getOutputStream());
        }
      }
    }
  }

  /** The fault lasts from 1 s to 3 s, and the client begins at 0.5 s. */
  private static void withFault(Fault.Kind kind, Simulation.Program client) {
    Simulation.explore(
        2,
        sim -> {
          SimHost server = sim.host("echo", HostNetworkTest::echo);
          sim.inject(Fault.of(kind, server).at(ofSeconds(1)).lasting(ofSeconds(2)));
          sim.client(
              "app",
              host -> {
                Thread.sleep(500);
                client.run(host);
              });
        });
  }

  @Test
  void aCrashEndsTheStreamAndTheNextBootListensAgain() {
    withFault(
        KILL,
        host -> {
          try (Socket socket = new Socket("echo", 7)) {
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
          }
          Thread.sleep(3_000);
          new Socket("echo", 7).close();
        });
  }

  @Test
  void aPausedHostAcceptsButAnswersOnlyAfterwards() {
    withFault(
        PAUSE,
        host -> {
          Thread.sleep(1_000);
          try (Socket socket = new Socket("echo", 7)) {
            socket.getOutputStream().write(5);
            socket.setSoTimeout(1_000);
            assertThatThrownBy(socket.getInputStream()::read)
                .isInstanceOf(SocketTimeoutException.class);
            assertThat(socket.getInputStream().read()).isEqualTo(5);
          }
        });
  }

  @Test
  void aPartitionTimesAConnectOut() {
    withFault(
        PARTITION,
        host -> {
          InetAddress server = InetAddress.getByName("echo");
          assertThat(server.isReachable(100)).isTrue();
          Thread.sleep(1_000);
          assertThat(server.isReachable(100)).isFalse();
        });
  }

  @Test
  void namesAndInterfacesAreTheSimulations() {
    onAHost(
        host -> {
          InetAddress own = InetAddress.getLocalHost();
          assertThat(InetAddress.getAllByName("APP")).containsExactly(own);
          assertThat(InetAddress.getByAddress(own.getAddress()).getCanonicalHostName())
              .isEqualTo("app");
          assertThat(own.isLoopbackAddress()).isFalse();
          assertThat(InetAddress.getByName("localhost").isLoopbackAddress()).isTrue();
          assertThat(NetworkInterface.networkInterfaces().map(NetworkInterface::getName))
              .containsExactly("eth0", "lo");
          assertThat(NetworkInterface.getByInetAddress(own).getHardwareAddress()).hasSize(6);
          assertThatThrownBy(() -> InetAddress.getByName("nobody.invalid"))
              .isInstanceOf(UnknownHostException.class)
              .hasMessageContaining("The simulation has no host");
        });
  }

  @Test
  void aCopyOfTheProviderGivesEachCallerItsOwnNetwork() throws IOException {
    SelectorProvider copy = SelectorProvider.provider();
    onAHost(
        host -> {
          try (ServerSocketChannel listener =
              copy.openServerSocketChannel().bind(host.address(80))) {
            assertThat(listener.provider()).isNotSameAs(copy);
          }
        });
    try (Selector real = copy.openSelector()) {
      assertThat(real.provider()).isSameAs(copy);
    }
  }

  @Test
  void aSelectionHeedsANewInterestOnlyOnceItIsWoken() {
    onAHost(
        host -> {
          ServerSocketChannel.open().bind(host.address(80));
          Selector selector = Selector.open();
          SelectionKey key =
              SocketChannel.open(host.address(80)).configureBlocking(false).register(selector, 0);
          FutureTask<Integer> selection = new FutureTask<>(() -> selector.select(5_000));
          new Thread(selection).start();
          Thread.sleep(1_000);
          key.interestOps(SelectionKey.OP_WRITE);
          assertThat(selection.get()).isZero();
          assertThat(selector.select()).isOne();
        });
  }

  @Test
  void aWaitLeavesTheThreadsPermitAlone() {
    onAHost(
        host -> {
          Selector selector = Selector.open();
          FutureTask<Long> parked =
              new FutureTask<>(
                  () -> {
                    LockSupport.unpark(Thread.currentThread());
                    selector.select(10);
                    long start = System.nanoTime();
                    LockSupport.parkNanos(ofSeconds(9).toNanos());
                    return System.nanoTime() - start;
                  });
          new Thread(parked).start();
          assertThat(parked.get()).isLessThan(ofSeconds(1).toNanos());
        });
  }
}
