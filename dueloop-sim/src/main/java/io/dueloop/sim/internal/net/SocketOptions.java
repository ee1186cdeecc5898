package io.dueloop.sim.internal.net;

import static java.util.Objects.requireNonNull;

import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.util.HashMap;
import java.util.Map;
import jdk.net.ExtendedSocketOptions;

/** The options of one channel. TCP heeds the buffers' sizes, keep-alive, and a linger of zero. */
final class SocketOptions {
  private static final Map<SocketOption<?>, Object> DEFAULTS =
      Map.ofEntries(
          Map.entry(StandardSocketOptions.SO_SNDBUF, 64 << 10),
          Map.entry(StandardSocketOptions.SO_RCVBUF, 64 << 10),
          Map.entry(StandardSocketOptions.SO_LINGER, -1),
          Map.entry(StandardSocketOptions.SO_KEEPALIVE, false),
          Map.entry(StandardSocketOptions.SO_REUSEADDR, false),
          Map.entry(StandardSocketOptions.SO_REUSEPORT, false),
          Map.entry(StandardSocketOptions.TCP_NODELAY, false),
          Map.entry(StandardSocketOptions.SO_BROADCAST, false),
          Map.entry(StandardSocketOptions.IP_TOS, 0),
          Map.entry(ExtendedSocketOptions.TCP_KEEPIDLE, 7200),
          Map.entry(ExtendedSocketOptions.TCP_KEEPINTERVAL, 75),
          Map.entry(ExtendedSocketOptions.TCP_KEEPCOUNT, 9));

  private final Map<SocketOption<?>, Object> values = new HashMap<>(2);

  /** Runs after each change. */
  Runnable onChange = () -> {};

  void set(SocketOption<?> option, Object value) {
    values.put(supported(option), value);
    onChange.run();
  }

  <T> T get(SocketOption<T> option) {
    return option
        .type()
        .cast(requireNonNull(values.getOrDefault(supported(option), DEFAULTS.get(option))));
  }

  /** As a {@code java.net.Socket} sets it, which turns lingering off with a {@code false}. */
  void setById(int id, Object value) {
    set(byId(id), id == java.net.SocketOptions.SO_LINGER && value instanceof Boolean ? -1 : value);
  }

  Object getById(int id) {
    return get(byId(id));
  }

  private static SocketOption<?> byId(int id) {
    return switch (id) {
      case java.net.SocketOptions.SO_SNDBUF -> StandardSocketOptions.SO_SNDBUF;
      case java.net.SocketOptions.SO_RCVBUF -> StandardSocketOptions.SO_RCVBUF;
      case java.net.SocketOptions.SO_LINGER -> StandardSocketOptions.SO_LINGER;
      case java.net.SocketOptions.SO_KEEPALIVE -> StandardSocketOptions.SO_KEEPALIVE;
      case java.net.SocketOptions.SO_REUSEADDR -> StandardSocketOptions.SO_REUSEADDR;
      case java.net.SocketOptions.TCP_NODELAY -> StandardSocketOptions.TCP_NODELAY;
      case java.net.SocketOptions.SO_BROADCAST -> StandardSocketOptions.SO_BROADCAST;
      case java.net.SocketOptions.IP_TOS -> StandardSocketOptions.IP_TOS;
      default ->
          throw new UnsupportedOperationException(
              "A simulated socket has no option with the number "
                  + id
                  + " of java.net.SocketOptions.");
    };
  }

  private static SocketOption<?> supported(SocketOption<?> option) {
    if (!DEFAULTS.containsKey(option)) {
      throw new UnsupportedOperationException("A simulated socket has no option " + option + ".");
    }
    return option;
  }
}
