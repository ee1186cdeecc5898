package io.dueloop.sim;

import static java.net.StandardSocketOptions.IP_TOS;
import static java.net.StandardSocketOptions.SO_BROADCAST;
import static java.net.StandardSocketOptions.SO_KEEPALIVE;
import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_REUSEADDR;
import static java.net.StandardSocketOptions.SO_REUSEPORT;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static java.net.StandardSocketOptions.TCP_NODELAY;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPCOUNT;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPIDLE;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPINTERVAL;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;

/**
 * Calls on channels, legal and not, which a seed chooses as the script goes along. Two networks
 * that answer alike get the same calls. This class has the calls that all channels share.
 *
 * <p>A script binds only to loopback, and only to ports that the kernel has given to it. It sends
 * only to an address that one of its own channels holds.
 */
abstract class SocketScript {
  private static final int STEPS = 70;

  final SplittableRandom random;
  final List<SelectableChannel> channels = new ArrayList<>();

  /** Where {@code bind} has put each channel. */
  final Map<SelectableChannel, InetSocketAddress> bound = new HashMap<>();

  SelectorProvider provider;

  private final List<String> log = new ArrayList<>();
  private final List<Integer> givenPorts = new ArrayList<>();
  private final List<Integer> seenPorts = new ArrayList<>();
  private final List<SelectionKey> keys = new ArrayList<>();
  private Selector selector;
  private Runnable settle;

  interface Call {
    void run() throws Exception;
  }

  interface Binder {
    void bind(SocketAddress address) throws IOException;
  }

  SocketScript(long seed) {
    random = new SplittableRandom(seed);
  }

  abstract void begin() throws IOException;

  abstract void step() throws IOException;

  /** Returns each call with its outcome. {@code settle} lets the packets of a call arrive. */
  List<String> play(SelectorProvider provider, Runnable settle) throws IOException {
    this.provider = provider;
    this.settle = settle;
    try (Selector own = provider.openSelector()) {
      selector = own;
      begin();
      for (int i = 0; i < STEPS; i++) {
        step();
      }
    } finally {
      for (SelectableChannel channel : channels) {
        channel.close();
      }
    }
    return log;
  }

  void ask(SelectableChannel channel, String what, Callable<?> call) {
    String outcome;
    try {
      outcome = show(call.call());
    } catch (Exception thrown) {
      outcome = thrown.getClass().getName();
    }
    log.add(show(channel) + " " + what + " -> " + outcome);
    settle.run();
  }

  void run(SelectableChannel channel, String what, Call call) {
    ask(
        channel,
        what,
        () -> {
          call.run();
          return "done";
        });
  }

  /** Ports and channels are named by the order in which they appeared. */
  String show(Object value) {
    if (value instanceof InetSocketAddress address && !address.isUnresolved()) {
      return address.getAddress().getHostAddress() + ":" + port(address.getPort());
    }
    if (value instanceof SelectableChannel channel) {
      return "#" + channels.indexOf(channel);
    }
    if (value instanceof ByteBuffer buffer) {
      return "'" + HexFormat.of().formatHex(filled(buffer)) + "'";
    }
    if (value instanceof List<?> list) {
      return list.stream().map(this::show).collect(Collectors.joining(", "));
    }
    return String.valueOf(value);
  }

  private static byte[] filled(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.position()];
    buffer.get(0, bytes);
    return bytes;
  }

  String port(int port) {
    if (port > 0 && !seenPorts.contains(port)) {
      seenPorts.add(port);
    }
    return port > 0 ? "p" + seenPorts.indexOf(port) : String.valueOf(port);
  }

  boolean oneIn(int count) {
    return random.nextInt(count) == 0;
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Mostly one that is open. */
  SelectableChannel anyChannel() {
    SelectableChannel channel = pick(channels);
    for (int i = 0; i < 3 && !channel.isOpen(); i++) {
      channel = pick(channels);
    }
    return channel;
  }

  <C extends SelectableChannel> C adopt(C channel) throws IOException {
    channels.add(channel);
    channel.configureBlocking(false);
    return channel;
  }

  ByteBuffer bytes() {
    byte[] bytes = new byte[random.nextInt(6)];
    random.nextBytes(bytes);
    return ByteBuffer.wrap(bytes);
  }

  ByteBuffer room() {
    ByteBuffer room = ByteBuffer.allocate(pick(List.of(0, 1, 3, 100, 100)));
    return oneIn(25) ? room.asReadOnlyBuffer() : room;
  }

  SocketAddress badAddress() {
    return oneIn(2)
        ? InetSocketAddress.createUnresolved("localhost", 0)
        : UnixDomainSocketAddress.of("never.sock");
  }

  /** Linux notes these options as a socket binds, so they are changed only before that. */
  void chooseReuse(SelectableChannel channel) {
    if (oneIn(2)) {
      set(channel, SO_REUSEADDR, !oneIn(3));
    }
    if (oneIn(4)) {
      set(channel, SO_REUSEPORT, true);
    }
  }

  void bind(SelectableChannel channel, String what, Binder binder) {
    int port = givenPorts.isEmpty() || oneIn(4) ? 0 : pick(givenPorts);
    SocketAddress address =
        !givenPorts.isEmpty() && oneIn(15)
            ? badAddress()
            : new InetSocketAddress(oneIn(8) ? "127.0.0.2" : "127.0.0.1", port);
    ask(
        channel,
        what + " " + show(address),
        () -> {
          binder.bind(address);
          InetSocketAddress local =
              (InetSocketAddress) ((NetworkChannel) channel).getLocalAddress();
          bound.put(channel, local);
          if (port == 0) {
            givenPorts.add(local.getPort());
          }
          return local;
        });
  }

  <T> void set(SelectableChannel channel, SocketOption<T> option, T value) {
    ask(
        channel,
        "set " + option + " " + value,
        () -> ((NetworkChannel) channel).setOption(option, value).getOption(option));
  }

  /** The defaults of sizes and times are the machine's own, so those are read only once set. */
  void useAnOption(SelectableChannel channel) {
    switch (random.nextInt(6)) {
      case 0 ->
          set(
              channel,
              pick(List.of(SO_KEEPALIVE, TCP_NODELAY, SO_BROADCAST)),
              oneIn(8) ? null : oneIn(2));
      case 1 ->
          set(channel, pick(List.of(SO_RCVBUF, SO_SNDBUF)), pick(List.of(-1, 65_536, 100_000)));
      case 2 ->
          set(
              channel,
              pick(List.of(TCP_KEEPIDLE, TCP_KEEPINTERVAL, TCP_KEEPCOUNT)),
              pick(List.of(-1, 0, 127, 128, 32_767, 32_768)));
      case 3 -> set(channel, IP_TOS, pick(List.of(-1, 0, 16, 19, 256)));
      case 4 -> {
        set(channel, SO_LINGER, pick(List.of(-5, 7, 70_000)));
        set(channel, SO_LINGER, -1); // Or else the close would block.
      }
      default -> {
        SocketOption<?> option =
            pick(List.of(SO_REUSEADDR, SO_REUSEPORT, SO_KEEPALIVE, TCP_NODELAY, SO_LINGER));
        ask(channel, "get " + option, () -> ((NetworkChannel) channel).getOption(option));
      }
    }
  }

  private int someOps(SelectableChannel channel) {
    return random.nextInt(32) & (oneIn(10) ? -1 : channel.validOps());
  }

  /** Asks a selector of its own, so the channel is not left registered. */
  void askReadiness(SelectableChannel channel) {
    int ops = oneIn(2) ? channel.validOps() : someOps(channel);
    ask(
        channel,
        "is ready for " + ops,
        () -> {
          try (Selector once = provider.openSelector()) {
            SelectionKey key = channel.register(once, ops);
            return List.of(once.selectNow(), key.readyOps());
          }
        });
  }

  /** Uses the script's lasting selector, whose keys delay a close until the next selection. */
  void useTheSelector(SelectableChannel channel) {
    int ops = someOps(channel);
    if (keys.isEmpty() || oneIn(3)) {
      run(channel, "register " + ops, () -> keys.add(channel.register(selector, ops)));
      return;
    }
    SelectionKey key = pick(keys);
    switch (random.nextInt(7)) {
      case 0 -> run(key.channel(), "cancel", key::cancel);
      case 1 -> ask(key.channel(), "interestOps " + ops, () -> key.interestOps(ops).interestOps());
      case 2 -> ask(key.channel(), "key", () -> List.of(key.interestOps(), key.readyOps()));
      default -> {
        // A selection that closes a socket races with that socket's last packet.
        boolean closes = selector.keys().stream().anyMatch(other -> !other.channel().isOpen());
        if (closes) {
          run(key.channel(), "finish closing", () -> selector.selectNow(ready -> {}));
        }
        if (closes || oneIn(2)) {
          selector.selectedKeys().clear();
        }
        ask(
            key.channel(),
            "select",
            () ->
                List.of(
                    selector.selectNow(),
                    selector.keys().size(),
                    selector.selectedKeys().stream()
                        .map(ready -> show(ready.channel()) + "=" + ready.readyOps())
                        .sorted()
                        .toList()));
      }
    }
  }
}
