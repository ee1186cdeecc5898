package io.dueloop.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.OnFastestKind;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.PortUnreachableException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

@OnFastestKind
class UdpPeersTest extends NetFixture {
  UdpPeersTest(TaskThreads threads) {
    super(threads);
  }

  private static void send(UdpSocket from, String text, InetSocketAddress to) throws IOException {
    from.send(ByteBuffer.wrap(bytes(text)), to);
  }

  private static String receive(UdpSocket socket) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(100);
    socket.receive(buffer);
    return UTF_8.decode(buffer.flip()).toString();
  }

  /** A socket whose peer hears only itself, and so refuses it while keeping the port taken. */
  private static InetSocketAddress connectToARefusingPeer(UdpSocket socket) throws IOException {
    UdpSocket peer = UdpSocket.bind(ANY_PORT);
    peer.connect(peer.address());
    socket.connect(peer.address());
    return peer.address();
  }

  @Test
  void aConnectedSocketTalksOnlyToItsPeer() throws Exception {
    run(
        () -> {
          UdpSocket socket = UdpSocket.bind(ANY_PORT);
          UdpSocket peer = UdpSocket.bind(ANY_PORT);
          UdpSocket stranger = UdpSocket.bind(ANY_PORT);
          send(stranger, "early", socket.address());
          socket.connect(peer.address());
          send(stranger, "late", socket.address());
          send(peer, "ping", socket.address());
          assertThat(receive(socket)).isEqualTo("ping");
          send(socket, "pong", peer.address());
          assertThat(receive(peer)).isEqualTo("pong");
          assertThatThrownBy(() -> send(socket, "no", stranger.address()))
              .isInstanceOf(IllegalArgumentException.class)
              .hasMessageContaining("connected to " + peer.address());
          assertThatThrownBy(() -> socket.connect(stranger.address()))
              .hasMessageContaining("already");
          socket.close();
          assertThatThrownBy(() -> socket.connect(peer.address()))
              .hasMessageContaining("is closed");
        });
  }

  @Test
  void anEmptyDatagramOfAConnectedSocketIsNotLostInSilence() throws Exception {
    run(
        () -> {
          UdpSocket socket = UdpSocket.bind(ANY_PORT);
          UdpSocket peer = UdpSocket.bind(ANY_PORT);
          socket.connect(peer.address());
          assertThatThrownBy(() -> send(socket, "", peer.address()))
              .isInstanceOf(IllegalArgumentException.class)
              .hasMessageContaining("empty datagram");
        });
  }

  @Test
  void aRefusalFailsOneReceiveOrSendAndLeavesTheSocketUsable() throws Exception {
    run(
        () -> {
          UdpSocket socket = UdpSocket.bind(ANY_PORT);
          InetSocketAddress peer = connectToARefusingPeer(socket);
          Task<?> waiting =
              Async.spawn(
                  () ->
                      assertThatThrownBy(() -> receive(socket))
                          .isInstanceOf(PortUnreachableException.class)
                          .hasMessageContaining(peer.toString()));
          Async.yieldNow();
          send(socket, "one", peer);
          waiting.await();
          send(socket, "two", peer);
          assertThatThrownBy(
                  () -> {
                    while (true) {
                      send(socket, "more", peer);
                    }
                  })
              .isInstanceOf(PortUnreachableException.class)
              .hasMessageContaining(peer.toString());
        });
  }

  @Test
  void aReceiverIsToldOfEachRefusal() throws Exception {
    run(
        () -> {
          UdpSocket socket = UdpSocket.bind(ANY_PORT);
          InetSocketAddress peer = connectToARefusingPeer(socket);
          socket.onReceive(
              new UdpSocket.Receiver() {
                @Override
                public void received(ByteBuffer data, InetSocketAddress sender) {
                  log.add("received");
                }

                @Override
                public void refused(PortUnreachableException refusal) {
                  log.add("refused");
                }
              });
          send(socket, "one", peer);
          until(() -> log.size() == 1);
          send(socket, "two", peer);
          until(() -> log.size() == 2);
          assertThat(log).containsExactly("refused", "refused");
        });
  }

  @Test
  void eachMemberOfAGroupGetsItsDatagramsUntilItLeaves() throws Exception {
    InetAddress group = InetAddress.getByName("239.255.77.1");
    NetworkInterface loopback = NetworkInterface.getByInetAddress(LOOPBACK);
    NetOptions options =
        PLAIN
            .withSocketOption(StandardSocketOptions.SO_REUSEADDR, true)
            .withSocketOption(StandardSocketOptions.IP_MULTICAST_IF, loopback)
            .withSocketOption(StandardSocketOptions.IP_MULTICAST_TTL, 0);
    run(
        () -> {
          UdpSocket sender = UdpSocket.bind(real, ANY_PORT, options);
          InetSocketAddress to = new InetSocketAddress(group, sender.address().getPort());
          UdpSocket stays = UdpSocket.bind(real, to, options);
          UdpSocket leaves = UdpSocket.bind(real, to, options);
          stays.joinGroup(group, loopback);
          leaves.joinGroup(group, loopback);
          leaves.joinGroup(group, loopback);
          send(sender, "one", to);
          assertThat(List.of(receive(stays), receive(leaves))).containsOnly("one");
          leaves.leaveGroup(group, loopback);
          send(sender, "two", to);
          assertThat(receive(stays)).isEqualTo("two");
          leaves.joinGroup(group, loopback);
          send(sender, "three", to);
          assertThat(receive(leaves)).isEqualTo("three");
          assertThatThrownBy(() -> stays.joinGroup(LOOPBACK, loopback))
              .hasMessageContaining("not a multicast address");
          leaves.close();
          leaves.leaveGroup(group, loopback);
        });
  }
}
