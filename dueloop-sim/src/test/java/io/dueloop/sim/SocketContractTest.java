package io.dueloop.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.dueloop.EventLoop;
import io.dueloop.net.Connection;
import io.dueloop.net.ConnectionHandler;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Server;
import io.dueloop.net.UdpSocket;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What connections and datagrams do, held against both real loopback and the simulation. */
@ParameterizedClass(name = "{0}")
@EnumSource(SocketContractTest.Ground.class)
class SocketContractTest {
  enum Ground {
    REAL,
    SIMULATED
  }

  private static final InetSocketAddress ANY_PORT = new InetSocketAddress("127.0.0.1", 0);

  private final Ground ground;

  SocketContractTest(Ground ground) {
    this.ground = ground;
  }

  private interface Ends {
    void use(Connection client, Connection server) throws Exception;
  }

  private void run(Action<Exception> body) throws Exception {
    if (ground == Ground.REAL) {
      Async.run(() -> Async.timeout(ofSeconds(30), body));
    } else {
      Simulation.explore(10, sim -> sim.client("host", host -> body.run()));
    }
  }

  private void connected(Ends ends) throws Exception {
    run(
        () -> {
          Promise<Connection> accepted = new Promise<>(EventLoop.current());
          ConnectionHandler keep =
              connection -> {
                accepted.complete(connection);
                connection.closed().await();
              };
          try (Server server = Net.listen(ANY_PORT, keep);
              Connection client = Net.connect(server.address())) {
            ends.use(client, accepted.await());
          }
        });
  }

  /** The peer's answer to a write takes time, so the write that meets it is a later one. */
  private static void writeUntilItFails(Connection connection) throws IOException {
    for (int i = 0; i < 10_000; i++) {
      connection.write("more");
      Async.sleep(ofMillis(1));
    }
  }

  @Test
  void bothEndsAgreeOnTheAddresses() throws Exception {
    connected(
        (client, server) -> {
          assertEquals(client.localAddress(), server.remoteAddress());
          assertEquals(client.remoteAddress(), server.localAddress());
        });
  }

  @Test
  void aLargeStreamArrivesWholeAndThenItsEnd() throws Exception {
    byte[] stream = SimFixture.noise(300_000);
    connected(
        (client, server) -> {
          Async.spawn(
              () -> {
                client.write(stream);
                client.close();
              });
          assertThat(Arrays.equals(server.readExactly(stream.length), stream)).isTrue();
          assertThat(server.readLine()).isNull();
        });
  }

  @Test
  void afterAHalfCloseTheOtherDirectionGoesOn() throws Exception {
    connected(
        (client, server) -> {
          client.shutdownOutput();
          assertThat(server.readLine()).isNull();
          server.write("still here\n");
          assertEquals("still here", client.readLine());
        });
  }

  @Test
  void whatCameBeforeAResetCanBeReadAndThenTheReadFails() throws Exception {
    connected(
        (client, server) -> {
          server.write("last\n");
          server.flush();
          server.abort();
          assertEquals("last", client.readLine());
          assertThatThrownBy(client::readLine)
              .isInstanceOf(SocketException.class)
              .hasMessageContaining("reset");
        });
  }

  @Test
  void writingToAClosedPeerFailsAndItsReplyIsNotLost() throws Exception {
    connected(
        (client, server) -> {
          server.write("goodbye\n");
          server.close();
          server.closed().await();
          assertThatThrownBy(() -> writeUntilItFails(client)).isInstanceOf(IOException.class);
          assertEquals("goodbye", client.readLine());
        });
  }

  @Test
  void aWriterThatWaitsForRoomFailsWhenThePeerAborts() throws Exception {
    connected(
        (client, server) -> {
          Task<Throwable> writer =
              Async.spawn(
                  () ->
                      catchThrowable(
                          () -> {
                            for (int i = 0; i < 10_000; i++) {
                              client.write(new byte[50_000]);
                            }
                          }));
          Async.sleep(ofMillis(50));
          assertThat(writer.isDone()).isFalse();
          server.abort();
          assertThat(writer.await()).isInstanceOf(IOException.class);
        });
  }

  @Test
  void aPortIsTakenUntilItsListenerClosesAndThenRefuses() throws Exception {
    run(
        () -> {
          Server server = Net.listen(ANY_PORT, peer -> {});
          assertThatThrownBy(() -> Net.listen(server.address(), peer -> {}))
              .isInstanceOf(BindException.class);
          server.close();
          assertThatThrownBy(() -> Net.connect(server.address()))
              .isInstanceOf(ConnectException.class)
              .hasMessageContaining("refused");
          Net.listen(server.address(), peer -> {}).close();
        });
  }

  @Test
  void aSilentConnectionMeetsItsIdleLimit() throws Exception {
    run(
        () -> {
          try (Server server = Net.listen(ANY_PORT, Connection::readLine)) {
            Connection client =
                Net.connect(server.address(), NetOptions.defaults().withIdleTimeout(ofMillis(30)));
            assertThatThrownBy(client::readLine).isInstanceOf(SocketTimeoutException.class);
          }
        });
  }

  @Test
  void aFileIsSentBetweenTheWritesAroundIt(@TempDir Path folder) throws Exception {
    byte[] content = SimFixture.noise(200_000);
    try (FileChannel file = FileChannel.open(Files.write(folder.resolve("file"), content))) {
      connected(
          (client, server) -> {
            Async.spawn(
                () -> {
                  client.write("head\n");
                  client.sendFile(file, 0, content.length);
                  client.write("tail\n");
                });
            assertEquals("head", server.readLine());
            assertThat(Arrays.equals(server.readExactly(content.length), content)).isTrue();
            assertEquals("tail", server.readLine());
          });
    }
  }

  @Test
  void aDatagramKeepsItsBoundsAndItsSenderAndIsCutToTheBuffer() throws Exception {
    run(
        () -> {
          try (UdpSocket from = UdpSocket.bind(ANY_PORT);
              UdpSocket to = UdpSocket.bind(ANY_PORT)) {
            for (int size : List.of(0, 3, 20, 2)) {
              from.send(ByteBuffer.allocate(size), to.address());
              ByteBuffer got = ByteBuffer.allocate(10);
              assertEquals(from.address(), to.receive(got));
              assertEquals(Math.min(size, 10), got.position());
            }
            assertThatThrownBy(() -> from.send(ByteBuffer.allocate(70_000), to.address()))
                .isInstanceOf(SocketException.class);
            assertThatThrownBy(() -> UdpSocket.bind(to.address()))
                .isInstanceOf(BindException.class);
          }
        });
  }

  @Test
  void aConnectedUdpSocketHearsOnlyItsPeerAndLearnsWhenThatHasGone() throws Exception {
    run(
        () -> {
          try (UdpSocket socket = UdpSocket.bind(ANY_PORT);
              UdpSocket stranger = UdpSocket.bind(ANY_PORT)) {
            UdpSocket peer = UdpSocket.bind(ANY_PORT);
            socket.connect(peer.address());
            stranger.send(ByteBuffer.allocate(1), socket.address());
            peer.send(ByteBuffer.allocate(1), socket.address());
            assertEquals(peer.address(), socket.receive(ByteBuffer.allocate(1)));
            peer.close();
            socket.send(ByteBuffer.allocate(1), peer.address());
            assertThatThrownBy(() -> socket.receive(ByteBuffer.allocate(1)))
                .isInstanceOf(PortUnreachableException.class);
          }
        });
  }
}
