package io.dueloop.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.task.TaskGroup;
import io.dueloop.testing.OnFastestKind;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A task that waits to read fetches its input itself, and first sends what it has gathered. */
@OnFastestKind
class RoundTripTest extends NetFixture {
  RoundTripTest(TaskThreads threads) {
    super(threads);
  }

  private interface Exchange {
    void run(Connection connection, Socket peer) throws Exception;
  }

  private void withPeer(Exchange exchange) throws Exception {
    run(
        () -> {
          try (ServerSocket listener = Security.NONE.jdkServer();
              Connection connection = Net.connect(listener.getLocalSocketAddress());
              Socket peer = listener.accept()) {
            peer.setTcpNoDelay(true);
            peer.setSoTimeout(20_000);
            exchange.run(connection, peer);
          }
        });
  }

  @Test
  void whatIsQueuedAfterAWriteStillRunsAndTheWriteStillGoesOut() throws Exception {
    withPeer(
        (connection, peer) -> {
          connection.write("a");
          Task<?> answerer =
              Async.spawn(() -> peer.getOutputStream().write(peer.getInputStream().read()));
          assertThat(connection.readExactly(1)).asString().isEqualTo("a");
          answerer.await();
        });
  }

  @Test
  void aReaderThatIsCancelledAfterInputHasWokenItConsumesNothing() throws Exception {
    withPeer(
        (connection, peer) -> {
          for (int iterations = 0; iterations < 4; iterations++) {
            ByteBuffer into = ByteBuffer.allocate(1);
            Task<Integer> reader = Async.spawn(() -> connection.read(into));
            yieldTimes(2);
            peer.getOutputStream().write('x');
            yieldTimes(iterations);
            reader.cancel();
            until(reader::isDone);
            if (reader.isCancelled()) {
              assertThat(into.array()).containsExactly(0);
              connection.read(into);
            }
            assertThat(into.array()).containsExactly('x');
          }
        });
  }

  @Test
  void aReaderWhoseConnectionIsClosedAfterInputHasWokenItThrows() throws Exception {
    withPeer(
        (connection, peer) -> {
          Task<?> reader = Async.spawn(() -> connection.readExactly(1));
          yieldTimes(2);
          peer.getOutputStream().write('x');
          Async.yieldNow();
          connection.close();
          assertThatThrownBy(reader::await)
              .isInstanceOf(IOException.class)
              .hasMessageContaining("closed");
        });
  }

  @ParameterizedTest
  @EnumSource
  void connectionsThatShareSpareArraysKeepTheirOwnBytes(Security security) throws Exception {
    run(
        () -> {
          Server server = Net.listen(ANY_PORT, security.server(), NetFixture::echo);
          TaskGroup.run(
              group -> {
                for (int seed = 0; seed < 8; seed++) {
                  Random random = new Random(seed);
                  group.spawn(
                      () -> askInPieces(Net.connect(server.address(), security.client()), random));
                }
              });
        });
  }

  /** Half of each reply stays in the connection's buffer while the others run. */
  private static void askInPieces(Connection connection, Random random) throws IOException {
    try (connection) {
      for (int i = 0; i < 30; i++) {
        byte[] message = new byte[2 + random.nextInt(1 << random.nextInt(17))];
        random.nextBytes(message);
        connection.write(message);
        ByteBuffer reply =
            ByteBuffer.allocate(message.length).put(connection.readExactly(message.length / 2));
        yieldTimes(random.nextInt(3));
        assertSameBytes(reply.put(connection.readExactly(reply.remaining())).array(), message);
      }
    }
  }
}
