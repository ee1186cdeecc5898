package io.dueloop.sim.internal.net;

import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The ports of one protocol on one host, and who holds each. Two addresses may share a port. */
final class PortTable<T> {
  private static final int FIRST_DYNAMIC = 49152;
  private static final int LAST = 65535;
  private static final InetAddress WILDCARD = Network.address("0.0.0.0", 0, 0, 0, 0);

  private record Binding<T>(InetAddress address, T holder) {
    boolean hears(InetAddress target) {
      return address.isAnyLocalAddress() || address.equals(target);
    }
  }

  private final Node node;
  private final Map<Integer, List<Binding<T>>> bindings = new HashMap<>();
  private int next = FIRST_DYNAMIC;

  PortTable(Node node) {
    this.node = node;
  }

  /** Returns the address as bound. Null means any address and any port. */
  InetSocketAddress bind(@Nullable SocketAddress at, T holder) throws BindException {
    InetSocketAddress wanted =
        at == null ? new InetSocketAddress(WILDCARD, 0) : SocketStack.inet(at);
    InetAddress address = wanted.getAddress().isAnyLocalAddress() ? WILDCARD : wanted.getAddress();
    if (node.network.find(address, node) != node) {
      throw new BindException("Cannot assign requested address");
    }
    int port = wanted.getPort() != 0 ? wanted.getPort() : freePort();
    List<Binding<T>> sharing = bindings.computeIfAbsent(port, free -> new ArrayList<>(1));
    if (sharing.stream().anyMatch(other -> address.isAnyLocalAddress() || other.hears(address))) {
      throw new BindException("Address already in use");
    }
    sharing.add(new Binding<>(address, holder));
    return new InetSocketAddress(address, port);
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

  void release(@Nullable InetSocketAddress bound) {
    if (bound != null) {
      bindings.computeIfPresent(
          bound.getPort(),
          (port, sharing) -> {
            sharing.removeIf(binding -> binding.address.equals(bound.getAddress()));
            return sharing.isEmpty() ? null : sharing;
          });
    }
  }

  /** Who gets what is sent to this address. One who is bound to 127.0.0.1 hears no other host. */
  @Nullable T holderOf(InetSocketAddress target) {
    InetAddress address =
        target.getAddress().isAnyLocalAddress() ? Network.LOOPBACK : target.getAddress();
    for (Binding<T> binding : bindings.getOrDefault(target.getPort(), List.of())) {
      if (binding.hears(address)) {
        return binding.holder;
      }
    }
    return null;
  }
}
