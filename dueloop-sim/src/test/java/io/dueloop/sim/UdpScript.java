package io.dueloop.sim;

import static java.net.StandardSocketOptions.SO_BROADCAST;
import static java.net.StandardSocketOptions.SO_REUSEADDR;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A script for UDP sockets. */
final class UdpScript extends SocketScript {
  private final Set<List<SocketAddress>> pairs = new HashSet<>();

  UdpScript(long seed) {
    super(seed);
  }

  @Override
  void begin() throws IOException {
    open();
    open();
  }

  private void open() throws IOException {
    DatagramChannel channel = adopt(provider.openDatagramChannel());
    set(channel, SO_REUSEADDR, oneIn(2));
    for (int i = 0; i < 3 && !bound.containsKey(channel); i++) {
      bind(channel, "bind", channel::bind);
    }
  }

  @Override
  void step() throws IOException {
    DatagramChannel channel = (DatagramChannel) anyChannel();
    DatagramSocket view = channel.socket();
    switch (random.nextInt(24)) {
      case 0 -> open();
      case 9 -> {
        // The JDK may bind anew for it, which changes who is served on an address that is shared.
        if (Collections.frequency(bound.values(), bound.get(channel)) <= 1) {
          run(channel, "disconnect", channel::disconnect);
        }
      }
      case 10 ->
          ask(
              channel,
              "socket()'s options",
              () ->
                  List.of(
                      view.setOption(SO_BROADCAST, true).getBroadcast(),
                      view.getReuseAddress(),
                      view.getOption(SO_REUSEADDR)));
      case 1 -> useAnOption(channel);
      case 2, 3 -> askReadiness(channel);
      case 4 -> useTheSelector(channel);
      case 5 -> bind(channel, "bind", oneIn(2) ? channel::bind : view::bind);
      case 6 -> run(channel, "close", oneIn(2) ? channel::close : view::close);
      case 7 ->
          ask(
              channel,
              "state",
              () ->
                  Arrays.asList(
                      channel.isConnected(),
                      channel.getLocalAddress(),
                      channel.getRemoteAddress()));
      case 8 ->
          ask(
              channel,
              "socket()",
              () ->
                  Arrays.asList(
                      view.isBound(),
                      view.isConnected(),
                      view.isClosed(),
                      view.getLocalSocketAddress(),
                      view.getRemoteSocketAddress(),
                      port(view.getLocalPort()),
                      port(view.getPort())));
      default -> {
        if (bound.containsKey(channel)) { // Any other would bind itself to the wildcard.
          exchange(channel);
        }
      }
    }
  }

  private void exchange(DatagramChannel channel) {
    List<InetSocketAddress> held =
        channels.stream()
            .filter(other -> other.isOpen() && bound.containsKey(other))
            .map(bound::get)
            .toList();
    SocketAddress target = held.isEmpty() || oneIn(20) ? badAddress() : pick(held);
    ByteBuffer bytes = bytes();
    ByteBuffer room = room();
    switch (random.nextInt(12)) {
      case 0 -> {
        // Which of two sockets with the same pair of addresses is served depends on the kernel.
        if (pairs.add(List.of(bound.get(channel), target))) {
          run(channel, "connect " + show(target), () -> channel.connect(target));
        }
      }
      case 1, 2 -> ask(channel, "read " + room.capacity(), () -> List.of(channel.read(room), room));
      case 3, 4 -> {
        if (!channel.isConnected() || held.contains(channel.socket().getRemoteSocketAddress())) {
          ask(channel, "write " + bytes.capacity(), () -> channel.write(bytes));
        }
      }
      case 5, 6, 7 ->
          ask(
              channel,
              "receive " + room.capacity(),
              () -> Arrays.asList(channel.receive(room), room));
      default ->
          ask(
              channel,
              "send " + bytes.capacity() + " " + show(target),
              () -> channel.send(bytes, target));
    }
  }
}
