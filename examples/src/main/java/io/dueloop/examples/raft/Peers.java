package io.dueloop.examples.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.net.Resolver;
import io.dueloop.net.UdpSocket;
import io.dueloop.task.Async;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * The cluster as one node sees it: members numbered from 0, and a datagram socket to reach them.
 */
final class Peers implements AutoCloseable {
  private static final Duration ADDRESS_LIFE = Duration.ofSeconds(1);

  final int self;
  final List<Integer> others;
  private final List<InetSocketAddress> names;
  private final Resolver resolver;
  private final UdpSocket socket;

  /** Where the names led when they were last looked up. */
  private List<InetSocketAddress> members;

  /** Suspends while it looks up the names, and then binds its own. */
  Peers(int self, List<InetSocketAddress> names, Resolver resolver) throws IOException {
    this.self = self;
    this.names = names;
    this.resolver = resolver;
    others = IntStream.range(0, names.size()).filter(id -> id != self).boxed().toList();
    members = lookUp(names, resolver);
    socket = UdpSocket.bind(members.get(self));
  }

  InetSocketAddress ownAddress() {
    return socket.address();
  }

  /** Runs until it is cancelled, since a member may come back at another address. */
  void followNames() {
    while (true) {
      Async.sleep(ADDRESS_LIFE);
      try {
        members = lookUp(names, resolver);
      } catch (IOException noAnswer) {
        // The old addresses are the best guess until the next look-up.
      }
    }
  }

  private static List<InetSocketAddress> lookUp(List<InetSocketAddress> names, Resolver resolver)
      throws IOException {
    return Async.toThread(
        () -> {
          List<InetSocketAddress> found = new ArrayList<>();
          for (InetSocketAddress name : names) {
            InetAddress address = resolver.resolve(name.getHostString()).get(0);
            found.add(new InetSocketAddress(address, name.getPort()));
          }
          return found;
        });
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

  @Override
  public void close() {
    socket.close();
  }
}
