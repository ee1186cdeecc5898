package io.dueloop.sim.internal.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.EventLog;
import io.dueloop.sim.internal.events.EventQueue;
import io.dueloop.sim.internal.events.Mishaps;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nodes of one run, the links between them, and what impairs those at present. */
public final class Network {
  /** 127.77.0.1 and up, so that an address that leaks to a real socket stays on the machine. */
  private static final int MOST_ADDRESSES = 0xFFFE;

  static final InetAddress LOOPBACK = address("localhost", 127, 0, 0, 1);

  final long seed;
  final EventQueue events;
  final EventLog eventLog;
  final Mishaps mishaps;
  final List<Impairment> impairments = new ArrayList<>();

  /** Those that are on their way, oldest first. */
  final Set<DatagramFlight> datagrams = new LinkedHashSet<>();

  long leastLatency = MICROSECONDS.toNanos(500);
  long mostLatency = MICROSECONDS.toNanos(2_500);

  private final Map<String, Node> byName = new LinkedHashMap<>();
  private final List<Stall> stalls = new ArrayList<>();

  /** With the addresses that nodes have left. */
  private final Map<InetAddress, Node> byAddress = new HashMap<>();

  public Network(long seed, EventQueue events, EventLog eventLog, Mishaps mishaps) {
    this.seed = seed;
    this.events = events;
    this.eventLog = eventLog;
    this.mishaps = mishaps;
  }

  /** The address carries its name, so that nobody asks a real name server for it. */
  static InetAddress address(String name, int a, int b, int c, int d) {
    try {
      return InetAddress.getByAddress(name, new byte[] {(byte) a, (byte) b, (byte) c, (byte) d});
    } catch (UnknownHostException wrongLength) {
      throw new AssertionError(wrongLength);
    }
  }

  public Node add(String name) {
    String key = name.toLowerCase(Locale.ROOT);
    if (name.isBlank() || key.equals("localhost") || byName.containsKey(key)) {
      throw new IllegalArgumentException(
          "The host name '" + name + "' is blank or taken. Give each host a name of its own.");
    }
    if (!UTF_8.newEncoder().canEncode(name)) {
      throw new IllegalArgumentException(
          "The host name '"
              + name
              + "' has half of a surrogate pair, which no token can hold. Use whole characters.");
    }
    Node node = new Node(this, name, unusedAddress(name, byName.size() + 1));
    byName.put(key, node);
    byAddress.put(node.address(), node);
    return node;
  }

  /** These count down from the last, so that they shift no address of a host declared later. */
  InetAddress spareAddressFor(Node node) {
    int taken = byAddress.size() - byName.size();
    InetAddress spare = unusedAddress(node.name(), MOST_ADDRESSES - taken);
    byAddress.put(spare, node);
    return spare;
  }

  private InetAddress unusedAddress(String name, int number) {
    if (byAddress.size() == MOST_ADDRESSES) {
      throw new IllegalStateException(
          "A simulation has "
              + MOST_ADDRESSES
              + " hosts at most, and each NEW_ADDRESS counts as one.");
    }
    return address(name, 127, 77, number >> 8, number);
  }

  public InetAddress resolve(String name) throws UnknownHostException {
    String key = name.toLowerCase(Locale.ROOT);
    if (key.equals("localhost")) {
      return LOOPBACK;
    }
    Node node = byName.get(key);
    if (node == null) {
      throw new UnknownHostException(
          "The simulation has no host '"
              + name
              + "'. Declare it with sim.host, or use one of: "
              + byName.values().stream()
                  .limit(20)
                  .map(Node::name)
                  .collect(Collectors.joining(", ")));
    }
    return node.address();
  }

  /** The name of the host that has this address now, if any. */
  public @Nullable String nameOf(InetAddress address) {
    Node node = byAddress.get(address);
    return node != null && node.address().equals(address) ? node.name() : null;
  }

  /** The node that an address means to {@code asker}, if any. It may have left the address. */
  @Nullable Node find(InetAddress address, Node asker) {
    return isLocalOnly(address) || address.isAnyLocalAddress() ? asker : byAddress.get(address);
  }

  /** Whether it is 127.0.0.1 or ::1, and not one of the addresses that hosts are given. */
  static boolean isLocalOnly(InetAddress address) {
    return address.isLoopbackAddress()
        && (address.getAddress()[0] != 127 || address.getAddress()[1] != 77);
  }

  public void setLatency(long least, long most) {
    leastLatency = least;
    mostLatency = most;
  }

  public void impair(Impairment impairment) {
    impairments.add(impairment);
    reviewConnections();
  }

  public void heal(Impairment impairment) {
    impairments.remove(impairment);
    reviewConnections();
  }

  /** A link has failed or healed, which decides whose probes need simulating. */
  void reviewConnections() {
    for (Node node : byName.values()) {
      node.endpoints().forEach(TcpEndpoint::review);
      node.orphans.forEach(TcpEndpoint::review);
    }
  }

  /** Holds up one connection or datagram on these links. Returns what ends that. */
  public Runnable stall(LinkSet links, Draws draws) {
    List<Stall.Traffic> onItsWay = new ArrayList<>(datagrams);
    for (Node node : byName.values()) {
      Stream.concat(node.endpoints().stream(), node.orphans.stream())
          .filter(TcpEndpoint::hasBytesOnTheWire)
          .forEach(onItsWay::add);
    }
    Stall stall = new Stall(links, draws, onItsWay);
    stalls.add(stall);
    return () -> {
      stalls.remove(stall);
      stall.end();
    };
  }

  void offerToStalls(Stall.Traffic justSent, boolean isConnect) {
    for (int i = 0; i < stalls.size(); i++) {
      stalls.get(i).offer(justSent, isConnect);
    }
  }

  /** Gives a reset to both ends of each connection over these links. */
  public void resetConnections(LinkSet links) {
    forEachConnection(links, TcpEndpoint::resetBothEnds);
  }

  /** As {@link #resetConnections}, with a clean end of stream. */
  public void hangUpConnections(LinkSet links) {
    forEachConnection(links, TcpEndpoint::hangUpBothEnds);
  }

  private static void forEachConnection(LinkSet links, Consumer<TcpEndpoint> action) {
    for (Node node : Stream.concat(links.near().stream(), links.far().stream()).toList()) {
      for (TcpEndpoint endpoint : node.endpoints()) {
        if (links.joins(node, endpoint.remoteNode())) {
          action.accept(endpoint);
        }
      }
    }
  }
}
