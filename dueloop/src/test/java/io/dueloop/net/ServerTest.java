package io.dueloop.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.VirtualClock;
import io.dueloop.internal.socket.Sockets;
import io.dueloop.task.Async;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Task;
import io.dueloop.testing.Certificates;
import io.dueloop.testing.ChildJvm;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServerTest extends NetFixture {
  private static Connection served(Server server, NetOptions options) throws IOException {
    Connection connection = Net.connect(server.address(), options);
    connection.write("hi\n");
    assertThat(connection.readLine()).isEqualTo("hi");
    return connection;
  }

  private void echoUntilCancelled(Connection connection) throws IOException {
    try {
      echo(connection);
    } catch (CancelledError cancelled) {
      Async.yieldNow();
      connection.write("bye\n");
      log.add("cleaned up");
      throw cancelled;
    }
  }

  @ParameterizedTest
  @EnumSource
  void cancellingTheServingTaskCancelsHandlersAndWaitsForNoClient(Security security)
      throws Exception {
    run(
        () -> {
          Server server = Net.listen(ANY_PORT, security.server(), this::echoUntilCancelled);
          Task<?> serving = Async.spawn(() -> server.serveForever());
          Connection idle = served(server, security.client());
          serving.cancel();
          assertThatThrownBy(serving::await).isInstanceOf(CancelledError.class);
          assertThat(log).containsExactly("cleaned up");
          assertThat(idle.readLine()).isEqualTo("bye");
          if (security == Security.NONE) {
            assertThat(idle.readLine()).isNull();
          } else {
            assertThatThrownBy(idle::readLine).hasMessageContaining("close_notify");
          }
        });
  }

  @Test
  void shutdownFreesThePortAndLetsAConnectionFinish() throws Exception {
    run(
        () -> {
          Server server = Net.listen(ANY_PORT, this::echoUntilCancelled);
          Connection client = served(server, PLAIN);
          Task<?> shutdown = Async.spawn(() -> server.shutdown(ofHours(1)));
          Async.yieldNow();
          Net.listen(server.address(), NetFixture::echo).close();
          client.write("still here\n");
          assertThat(client.readLine()).isEqualTo("still here");
          assertThat(shutdown.isDone()).isFalse();
          client.close();
          shutdown.await();
          assertThat(log).isEmpty();
        });
    assertNothingLeft(real);
  }

  @Test
  void shutdownCancelsWhatOutlastsTheGrace() throws Exception {
    clock.waitBeforeJump(ofMillis(100));
    inTask(
        () -> {
          Server server = Net.listen(ANY_PORT, this::echoUntilCancelled);
          served(server, PLAIN);
          server.shutdown(ofSeconds(7));
          note("shut");
        });
    assertThat(log).containsExactly("cleaned up", "shut@7000");
  }

  @ParameterizedTest
  @CsvSource({"false, 7000", "true, 3000"})
  void cancellingAGracefulServeGivesTheGraceUnlessItIsCancelledAgain(boolean again, int end)
      throws Exception {
    clock.waitBeforeJump(ofMillis(100));
    inTask(
        () -> {
          Server server = Net.listen(ANY_PORT, this::echoUntilCancelled);
          assertThatThrownBy(() -> server.serveForever(ofSeconds(-1)))
              .hasMessageContaining("grace");
          Task<?> serving = Async.spawn(() -> server.serveForever(ofSeconds(7)));
          Connection client = served(server, PLAIN);
          server.stopping().cancel();
          assertThat(server.stopping().isDone()).isFalse();
          serving.cancel();
          server.stopping().await();
          note("stopping");
          Async.sleep(ofSeconds(3));
          client.write("still here\n");
          assertThat(client.readLine()).isEqualTo("still here");
          if (again) {
            serving.cancel();
          }
          assertThatThrownBy(serving::await).isInstanceOf(CancelledError.class);
          note("shut");
        });
    assertThat(log).containsExactly("stopping@0", "cleaned up", "shut@" + end);
  }

  @Test
  void closingTheLoopEndsAGracefulServeWhoseGraceIsLonger() throws Exception {
    clock.waitBeforeJump(ofMillis(100));
    Server server = Async.run(loop, () -> Net.listen(ANY_PORT, NetFixture::echo));
    Task<?> serving = Async.spawn(loop, "serving", () -> server.serveForever(ofHours(1)));
    inTask(() -> served(server, PLAIN));
    loop.close();
    assertThat(serving.isCancelled()).isTrue();
    assertThat(server.closed().isDone()).isTrue();
  }

  @Test
  void aHandlersBugIsReportedButAPeersMisbehaviourIsNot() throws Exception {
    IOException bug = new IOException("of another resource");
    run(
        () -> {
          Server server =
              Net.listen(
                  ANY_PORT,
                  PLAIN.withLineLimit(5),
                  connection -> {
                    for (String line = connection.readLine();
                        !"bug".equals(line);
                        line = connection.readLine()) {
                      connection.write(line + "\n");
                    }
                    throw bug;
                  });
          served(server, PLAIN).abort();
          for (String line : List.of("far too long\n", "bug\n")) {
            Connection client = served(server, PLAIN);
            client.write(line);
            assertThat(readLineAndClose(client)).isNull();
          }
          server.shutdown(ofHours(1));
        });
    assertThat(takeFailures()).extracting(LoopFailure::error).containsExactly(bug);
  }

  @Test
  void aHandlerWhoseConnectionAnotherTaskClosesEndsQuietly() throws Exception {
    List<ConnectionHandler> handlers =
        List.of(NetFixture::echo, connection -> flood(connection, new AtomicLong()));
    run(
        () -> {
          for (ConnectionHandler handler : handlers) {
            Server server =
                Net.listen(
                    ANY_PORT,
                    connection -> {
                      real.callSoon(connection::abort);
                      handler.handle(connection);
                    });
            try (Socket unused = new Socket(LOOPBACK, server.port())) {
              yieldTimes(3);
              server.shutdown(ofHours(1));
            }
          }
        });
    assertThat(takeFailures()).isEmpty();
  }

  @Test
  void aTakenPortIsNamedUnlessBothListenersShareIt() throws Exception {
    run(
        () -> {
          Server first = Net.listen(ANY_PORT, NetFixture::echo);
          assertThatThrownBy(() -> Net.listen(first.address(), NetFixture::echo))
              .isInstanceOf(BindException.class)
              .hasMessageContaining(":" + first.port());
          try (ServerSocket probe = new ServerSocket()) {
            assumeTrue(probe.supportedOptions().contains(StandardSocketOptions.SO_REUSEPORT));
          }
          NetOptions shared = PLAIN.withSocketOption(StandardSocketOptions.SO_REUSEPORT, true);
          Server one = Net.listen(ANY_PORT, shared, NetFixture::echo);
          assertThat(Net.listen(one.address(), shared, NetFixture::echo).port())
              .isEqualTo(one.port());
        });
  }

  @Test
  void aUnixSocketReplacesADeadOneAndIsDeletedAtClose(@TempDir Path folder) throws Exception {
    UnixDomainSocketAddress at = UnixDomainSocketAddress.of(folder.resolve("s"));
    ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(at).close();
    run(
        () -> {
          try (Server server = Net.listen(at, NetFixture::echo)) {
            assertThatThrownBy(() -> Net.listen(at, NetFixture::echo))
                .isInstanceOf(BindException.class);
            assertThatThrownBy(server::port).hasMessageContaining("has no port");
            Connection client = served(server, PLAIN);
            client.shutdownOutput();
            assertThat(client.readLine()).isNull();
          }
        });
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void closingAUnixServerSparesTheFileOfItsSuccessor(@TempDir Path folder) throws Exception {
    UnixDomainSocketAddress at = UnixDomainSocketAddress.of(folder.resolve("s"));
    run(
        () -> {
          Server first = Net.listen(at, NetFixture::echo);
          Files.delete(at.getPath());
          try (Server second = Net.listen(at, NetFixture::echo)) {
            first.close();
            served(second, PLAIN);
          }
        });
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({"30, -1", "0, 0"})
  void aTimeToLingerNeverReachesTheKernelWhereItWouldBlockClosing(int asked, int set)
      throws Exception {
    try (SocketChannel channel = SocketChannel.open()) {
      NetOptions options = PLAIN.withSocketOption(StandardSocketOptions.SO_LINGER, asked);
      Sockets.prepare(channel, options.values.socketOptions, () -> {});
      assertThat(channel.getOption(StandardSocketOptions.SO_LINGER)).isEqualTo(set);
    }
  }

  @Test
  void aUnixSocketNeverReplacesAnOrdinaryFile(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("s"), "precious");
    assertThatThrownBy(
            () -> Transports.listen(real, UnixDomainSocketAddress.of(file), PLAIN, Recorder::new))
        .isInstanceOf(BindException.class);
    assertThat(file).hasContent("precious");
  }

  @Test
  void tlsOverAUnixSocketNeedsAPeerName(@TempDir Path folder) throws Exception {
    run(
        () -> {
          Server server =
              Net.listen(
                  UnixDomainSocketAddress.of(folder.resolve("s")),
                  Security.TLS_13.server(),
                  NetFixture::echo);
          Tls tls = Tls.client(Certificates.client());
          assertThatThrownBy(() -> served(server, PLAIN.withTls(tls)))
              .hasMessageContaining("withPeerName");
          served(server, PLAIN.withTls(tls.withPeerName("cache.test")));
        });
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void runningOutOfDescriptorsPausesAcceptingAndIsLoggedOncePerPause() throws Exception {
    try (ChildJvm child = new ChildJvm("-n 200", List.of(), OutOfDescriptors.class)) {
      String output = child.finish(0);
      assertThat(output)
          .containsSubsequence(
              "pauses for a second",
              "pauses for a second",
              "pauses for a second",
              "freed",
              "accepted@3000");
      assertThat(output.split("pauses for a second", -1)).as(output).hasSize(4);
      assertThat(output).doesNotContain("Error");
    }
  }

  /** With the default handler, whose first report needs descriptors itself. */
  static final class OutOfDescriptors {
    public static void main(String[] args) throws Exception {
      try (EventLoop loop = EventLoop.builder().clock(new VirtualClock()).build()) {
        Server server =
            Transports.listen(
                loop,
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                NetOptions.defaults(),
                () -> {
                  System.out.println("accepted@" + loop.time() / 1_000_000);
                  return Transport::write;
                });

        loop.runFor(Duration.ZERO); // Loads classes, while their files can be opened.
        try (SocketChannel unused = SocketChannel.open(server.address())) {
          List<SocketChannel> hoard = new ArrayList<>();
          try {
            while (hoard.size() < 200) {
              hoard.add(SocketChannel.open());
            }
          } catch (IOException noneLeft) {
            loop.runFor(ofMillis(2_500));
          }
          for (SocketChannel channel : hoard) {
            channel.close();
          }
          System.out.println("freed");
          loop.runFor(ofSeconds(5));
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aHandlerThatStopsHalfWaySendsWhatItWroteButNoCleanEnd(Security security) throws Exception {
    byte[] half = noise(50_000);
    run(
        () -> {
          for (boolean throwing : new boolean[] {true, false}) {
            Server server =
                Net.listen(
                    ANY_PORT,
                    security.server(),
                    peer -> {
                      try (peer) {
                        peer.write(half);
                        if (throwing) {
                          throw new AssertionError("the database failed");
                        }
                        peer.closed().await();
                      }
                    });
            Connection client = Net.connect(server.address(), security.client());
            assertSameBytes(client.readExactly(half.length), half);
            server.close();
            assertThatThrownBy(client::readLine).isInstanceOf(IOException.class);
          }
        });
    assertThat(takeFailures()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 100})
  void aShutdownServesThePeersInTheBacklog(int maxConnections) throws Exception {
    run(
        () -> {
          Server server =
              Net.listen(
                  ANY_PORT,
                  PLAIN.withMaxConnections(maxConnections),
                  peer -> peer.write(peer.readLine() + "!"));
          List<Socket> clients = new ArrayList<>();
          for (int i = 0; i < 5; i++) {
            clients.add(new Socket(LOOPBACK, server.port()));
            clients.get(i).getOutputStream().write(bytes(i + "\n"));
            clients.get(i).shutdownOutput();
          }
          server.shutdown(ofHours(1));
          for (Socket client : clients) {
            try (client) {
              log.add(new String(client.getInputStream().readAllBytes(), UTF_8));
            }
          }
        });
    assertThat(log).containsExactly("0!", "1!", "2!", "3!", "4!");
  }
}
