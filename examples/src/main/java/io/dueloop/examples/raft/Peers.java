package io.dueloop.examples.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.net.UdpSocket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * The cluster as one node sees it: members numbered from 0, and a datagram socket to reach them.
 */
final class Peers {
  final int self;
  final List<Integer> others;
  private final List<InetSocketAddress> members;
  private final UdpSocket socket;

  Peers(int self, List<InetSocketAddress> members, UdpSocket socket) {
    this.self = self;
    this.members = members;
    this.socket = socket;
    others = IntStream.range(0, members.size()).filter(id -> id != self).boxed().toList();
  }

  boolean isMajority(int count) {
    return count > members.size() / 2;
  }

  void onMessage(BiConsumer<Integer, Message> receiver) {
    socket.onReceive(
        (data, sender) -> {
          int from = members.indexOf(sender);
          if (from >= 0) {
            receiver.accept(from, Message.parse(UTF_8.decode(data).toString()));
          }
        });
  }

  void send(int to, Message message) {
    try {
      socket.trySend(ByteBuffer.wrap(message.text().getBytes(UTF_8)), members.get(to));
    } catch (IOException unreachable) {
      // The same as a datagram lost on the way, which Raft makes up for.
    }
  }
}
