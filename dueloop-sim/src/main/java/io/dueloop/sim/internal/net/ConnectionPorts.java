package io.dueloop.sim.internal.net;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The TCP connections of one host, each of which keeps its local port in use for as long as the
 * kernel knows it. That may be long after its channel, its listener or its process has gone.
 */
final class ConnectionPorts {
  private static final int FIRST_SWEEP = 64;

  private final List<TcpEndpoint> endpoints = new ArrayList<>();
  private int sweepAt = FIRST_SWEEP;

  void add(TcpEndpoint endpoint) {
    if (endpoints.size() >= sweepAt) {
      endpoints.removeIf(old -> !old.holdsPort());
      sweepAt = Math.max(FIRST_SWEEP, 2 * endpoints.size());
    }
    endpoints.add(endpoint);
  }

  Stream<TcpEndpoint> on(int port) {
    return endpoints.stream()
        .filter(endpoint -> endpoint.local.getPort() == port && endpoint.holdsPort());
  }

  void clear() {
    endpoints.clear();
  }
}
