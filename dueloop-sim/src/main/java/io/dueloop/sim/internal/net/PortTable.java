package io.dueloop.sim.internal.net;

import static java.net.StandardSocketOptions.SO_REUSEADDR;
import static java.net.StandardSocketOptions.SO_REUSEPORT;

import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The ports of one protocol on one host, and the channels that are bound to each. Two addresses may
 * share a port. Two sockets may share an address if both have {@code SO_REUSEPORT}, or if both have
 * {@code SO_REUSEADDR} and the first is not listening.
 */
final class PortTable<T extends SimChannel> {
  private static final int FIRST_DYNAMIC = 49152;
  private static final int LAST = 65535;
  private static final InetAddress WILDCARD = Network.address("0.0.0.0", 0, 0, 0, 0);

  private record Binding<T>(InetAddress address, T holder) {}

  private final Node node;
  private final Map<Integer, List<Binding<T>>> bindings = new HashMap<>();
  private final ConnectionPorts connections;
  private int next = FIRST_DYNAMIC;

  PortTable(Node node, ConnectionPorts connections) {
    this.connections = connections;
    this.node = node;
  }

  /** Returns the address as bound. Null means any address and any port. */
  InetSocketAddress bind(@Nullable SocketAddress at, T holder) throws BindException {
    InetSocketAddress wanted =
        at == null ? new InetSocketAddress(WILDCARD, 0) : SocketStack.inet(at);
    InetAddress address = wanted.getAddress().isAnyLocalAddress() ? WILDCARD : wanted.getAddress();
    if (node.network.find(address, node) != node || node.hasLeft(address)) {
      throw new BindException("Cannot assign requested address");
    }
    int port = wanted.getPort() != 0 ? wanted.getPort() : freePort();
    InetSocketAddress local = new InetSocketAddress(address, port);
    if (wanted.getPort() != 0 && isTaken(local, holder.state().options)) {
      throw new BindException("Address already in use");
    }
    bindings.computeIfAbsent(port, free -> new ArrayList<>(1)).add(new Binding<>(address, holder));
    return local;
  }

  private boolean isTaken(InetSocketAddress local, SocketOptions options) {
    for (Binding<T> other : bindings.getOrDefault(local.getPort(), List.of())) {
      SocketState theirs = other.holder.state();
      if (overlap(local.getAddress(), other.address)
          && other.holder.holdsPort()
          && !mayShare(options, theirs.options, theirs.kind == SocketKind.LISTENER)) {
        return true;
      }
    }
    return connections
        .on(local.getPort())
        .anyMatch(
            other ->
                overlap(local.getAddress(), other.local.getAddress())
                    && !mayShare(options, other.options(), false));
  }

  private static boolean overlap(InetAddress one, InetAddress other) {
    return one.isAnyLocalAddress() || other.isAnyLocalAddress() || one.equals(other);
  }

  private static boolean mayShare(SocketOptions ours, SocketOptions theirs, boolean theyListen) {
    return (ours.get(SO_REUSEPORT) && theirs.get(SO_REUSEPORT))
        || (ours.get(SO_REUSEADDR) && theirs.get(SO_REUSEADDR) && !theyListen);
  }

  private int freePort() throws BindException {
    for (int tries = FIRST_DYNAMIC; tries <= LAST; tries++) {
      int port = next;
      next = port == LAST ? FIRST_DYNAMIC : port + 1;
      if (!bindings.containsKey(port)) {
        return port;
      }
    }
    throw new BindException("All 16,384 dynamic ports of " + node.name() + " are in use");
  }

  void release(@Nullable InetSocketAddress bound, T holder) {
    if (bound != null) {
      bindings.computeIfPresent(
          bound.getPort(),
          (port, sharing) -> {
            sharing.removeIf(binding -> binding.holder == holder);
            return sharing.isEmpty() ? null : sharing;
          });
    }
  }

  /**
   * Which of the {@code willing} gets what is sent to this address. One who is bound to 127.0.0.1
   * hears no other host, and one who is bound to the very address comes before a wildcard. Among
   * equals it is the last to bind, or with {@code SO_REUSEPORT} the one that {@code choice} picks.
   */
  @Nullable T holderOf(InetSocketAddress target, Predicate<T> willing, IntUnaryOperator choice) {
    InetAddress address =
        target.getAddress().isAnyLocalAddress() ? Network.LOOPBACK : target.getAddress();
    List<T> found = boundTo(address, target.getPort(), willing);
    if (found.isEmpty()) {
      found = boundTo(WILDCARD, target.getPort(), willing);
    }
    if (found.isEmpty()) {
      return null;
    }
    T last = found.get(found.size() - 1);
    return found.size() > 1 && last.state().options.get(SO_REUSEPORT)
        ? found.get(choice.applyAsInt(found.size()))
        : last;
  }

  private List<T> boundTo(InetAddress address, int port, Predicate<T> willing) {
    List<T> found = new ArrayList<>();
    for (Binding<T> binding : bindings.getOrDefault(port, List.of())) {
      if (binding.address.equals(address) && willing.test(binding.holder)) {
        found.add(binding.holder);
      }
    }
    return found;
  }
}
