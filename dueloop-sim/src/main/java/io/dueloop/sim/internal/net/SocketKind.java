package io.dueloop.sim.internal.net;

import static java.net.StandardSocketOptions.IP_TOS;
import static java.net.StandardSocketOptions.SO_BROADCAST;
import static java.net.StandardSocketOptions.SO_KEEPALIVE;
import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_REUSEADDR;
import static java.net.StandardSocketOptions.SO_REUSEPORT;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static java.net.StandardSocketOptions.TCP_NODELAY;
import static java.util.Objects.requireNonNull;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPCOUNT;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPIDLE;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPINTERVAL;

import java.net.SocketException;
import java.net.SocketOption;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The kinds of socket, with the options and the values that Linux and the JDK allow for each. */
enum SocketKind {
  LISTENER(TCP_KEEPIDLE, TCP_KEEPINTERVAL, TCP_KEEPCOUNT),
  STREAM(
      TCP_KEEPIDLE,
      TCP_KEEPINTERVAL,
      TCP_KEEPCOUNT,
      SO_KEEPALIVE,
      SO_SNDBUF,
      SO_LINGER,
      TCP_NODELAY,
      IP_TOS),
  DATAGRAM(SO_SNDBUF, SO_BROADCAST, IP_TOS);

  private static final int LONGEST_LINGER_SECONDS = 65_535;
  private static final int LONGEST_KEEP_ALIVE_SECONDS = 32_767;
  private static final int MOST_KEEP_ALIVE_PROBES = 127;

  /** The bits of the type of service that TCP keeps for itself, to signal congestion. */
  private static final int ECN_BITS = 3;

  @SuppressWarnings("ImmutableEnumChecker") // It is unmodifiable, and keeps its order.
  final Set<SocketOption<?>> options;

  SocketKind(SocketOption<?>... own) {
    Set<SocketOption<?>> all = new LinkedHashSet<>(List.of(SO_RCVBUF, SO_REUSEADDR, SO_REUSEPORT));
    Collections.addAll(all, own);
    options = Collections.unmodifiableSet(all);
  }

  void checkHas(SocketOption<?> option) {
    if (!options.contains(requireNonNull(option))) {
      throw new UnsupportedOperationException(
          "A simulated "
              + name().toLowerCase(Locale.ROOT)
              + " socket has no option "
              + option
              + ".");
    }
  }

  /** Returns the value that the option has once it is set to {@code value}. */
  Object effective(SocketOption<?> option, Object value) throws SocketException {
    if (!(value instanceof Integer number)) {
      return value;
    }
    if (option == SO_LINGER) {
      return Math.max(-1, Math.min(number, LONGEST_LINGER_SECONDS));
    }
    if (option == TCP_KEEPIDLE || option == TCP_KEEPINTERVAL || option == TCP_KEEPCOUNT) {
      int most = option == TCP_KEEPCOUNT ? MOST_KEEP_ALIVE_PROBES : LONGEST_KEEP_ALIVE_SECONDS;
      if (number < 1 || number > most) {
        throw new SocketException(option + " must be from 1 to " + most + ", not " + number + ".");
      }
    } else if (number < 0 || (option == IP_TOS && number > 255)) {
      throw invalid(option, value);
    }
    return option == IP_TOS && this == STREAM ? number & ~ECN_BITS : number;
  }

  static IllegalArgumentException invalid(SocketOption<?> option, Object value) {
    return new IllegalArgumentException(option + " cannot be " + value + ".");
  }
}
