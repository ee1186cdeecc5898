package io.dueloop.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.Handle;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import java.io.IOException;
import java.net.BindException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class UdpTest extends NetFixture {
  @Test
  void aTaskExchangesDatagramsWithTheJdksSocket() throws Exception {
    run(
        () -> {
          try (UdpSocket ours = UdpSocket.bind(ANY_PORT);
              DatagramSocket theirs = new DatagramSocket(ANY_PORT)) {
            theirs.setSoTimeout(10_000);
            for (int size : new int[] {0, 1, 9_000}) {
              ByteBuffer buffer = ByteBuffer.allocate(65_535);
              Task<InetSocketAddress> sender = Async.spawn(() -> ours.receive(buffer));
              Async.yieldNow();
              theirs.send(new DatagramPacket(noise(size), size, ours.address()));
              assertThat(sender.await()).isEqualTo(theirs.getLocalSocketAddress());
              ours.send(buffer.flip(), sender.await());
              DatagramPacket reply = new DatagramPacket(new byte[65_535], 65_535);
              theirs.receive(reply);
              assertSameBytes(Arrays.copyOf(reply.getData(), reply.getLength()), noise(size));
            }
          }
        });
  }

  @Test
  void aReceiverGetsDatagramsUntilItIsCancelledAndLeavesTheRest() throws Exception {
    run(
        () -> {
          UdpSocket socket = UdpSocket.bind(ANY_PORT);
          List<Handle> handle = new ArrayList<>();
          handle.add(
              socket.onReceive(
                  (data, sender) -> {
                    log.add(UTF_8.decode(data).toString());
                    handle.get(0).cancel();
                  }));
          ByteBuffer buffer = ByteBuffer.allocate(3);
          assertThatThrownBy(() -> socket.receive(buffer)).hasMessageContaining("Use one of them");
          assertThat(socket.trySend(ByteBuffer.wrap(bytes("one")), socket.address())).isTrue();
          assertThat(socket.trySend(ByteBuffer.wrap(bytes("two, cut")), socket.address())).isTrue();
          until(handle.get(0)::isCancelled);
          socket.receive(buffer);
          assertThat(log).containsExactly("one");
          assertThat(buffer.array()).asString().isEqualTo("two");
        });
  }

  @Test
  void aCancelledReceiveConsumesNothingInWhicheverIterationItIsCancelled() throws Exception {
    run(
        () -> {
          UdpSocket socket = UdpSocket.bind(ANY_PORT);
          for (int iterations = 0; iterations < 5; iterations++) {
            ByteBuffer buffer = ByteBuffer.allocate(8);
            Task<?> receiver = Async.spawn(() -> socket.receive(buffer));
            Async.yieldNow();
            socket.send(ByteBuffer.allocate(4).putInt(0, iterations), socket.address());
            yieldTimes(iterations);
            receiver.cancel();
            until(receiver::isDone);
            if (receiver.isCancelled()) {
              socket.receive(buffer);
            }
            assertThat(buffer.flip()).isEqualTo(ByteBuffer.allocate(4).putInt(0, iterations));
          }
        });
    assertNothingLeft(real);
  }

  @Test
  void closingWakesAReceiverAndFreesThePort() throws Exception {
    run(
        () -> {
          UdpSocket socket = UdpSocket.bind(ANY_PORT);
          assertThatThrownBy(() -> UdpSocket.bind(socket.address()))
              .isInstanceOf(BindException.class);
          Task<?> receiver = Async.spawn(() -> socket.receive(ByteBuffer.allocate(1)));
          Async.yieldNow();
          socket.close();
          UdpSocket.bind(socket.address()).close();
          assertThatThrownBy(receiver::await)
              .isInstanceOf(IOException.class)
              .hasMessageContaining("is closed");
        });
  }

  @Test
  void aFailedSendNamesTheAddressAndLeavesTheSocketWorking() throws Exception {
    run(
        () -> {
          UdpSocket socket = UdpSocket.bind(ANY_PORT);
          assertThatThrownBy(() -> socket.send(ByteBuffer.allocate(70_000), socket.address()))
              .isInstanceOf(IOException.class)
              .hasMessageContaining("70000 bytes to " + socket.address());
          socket.onReceive((data, sender) -> log.add(data.remaining() + " bytes"));
          assertThat(socket.trySend(ByteBuffer.allocate(0), socket.address())).isTrue();
          until(() -> !log.isEmpty());
        });
    assertThat(log).containsExactly("0 bytes");
  }
}
