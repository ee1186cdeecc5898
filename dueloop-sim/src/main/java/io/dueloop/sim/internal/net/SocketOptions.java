package io.dueloop.sim.internal.net;

import static java.util.Objects.requireNonNull;

import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The options of one channel. They are kept, and only a linger of zero has an effect. */
final class SocketOptions {
  private static final Map<SocketOption<?>, Object> DEFAULTS =
      Map.of(
          StandardSocketOptions.SO_SNDBUF,
          64 << 10,
          StandardSocketOptions.SO_RCVBUF,
          64 << 10,
          StandardSocketOptions.SO_LINGER,
          -1,
          StandardSocketOptions.SO_KEEPALIVE,
          false,
          StandardSocketOptions.SO_REUSEADDR,
          false,
          StandardSocketOptions.TCP_NODELAY,
          false);

  static final Set<SocketOption<?>> SUPPORTED = DEFAULTS.keySet();

  private final Map<SocketOption<?>, Object> values = new HashMap<>(2);

  void set(SocketOption<?> option, Object value) {
    values.put(supported(option), value);
  }

  <T> T get(SocketOption<T> option) {
    return option
        .type()
        .cast(requireNonNull(values.getOrDefault(supported(option), DEFAULTS.get(option))));
  }

  private static SocketOption<?> supported(SocketOption<?> option) {
    if (!SUPPORTED.contains(option)) {
      throw new UnsupportedOperationException("A simulated socket has no option " + option + ".");
    }
    return option;
  }
}
