package io.dueloop.sim.internal.net;

import io.dueloop.sim.internal.events.LogEntry;
import io.dueloop.sim.internal.events.Message;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One machine on the network. It outlives its boots, each of which has a {@link SocketStack}. */
public final class Node {
  final Network network;

  /** Closed sockets whose last bytes the kernel is still sending. They outlive their process. */
  final Set<TcpEndpoint> orphans = new LinkedHashSet<>();

  final ConnectionPorts connections = new ConnectionPorts();

  private final String name;
  private final Set<InetAddress> oldAddresses = new HashSet<>();
  private final Map<Node, Link> links = new HashMap<>();
  private InetAddress address;
  private @Nullable SocketStack stack;
  private boolean powered = true;

  /** What its process has sent or closed, while that is held back. */
  private @Nullable List<Runnable> heldOutput;

  Node(Network network, String name, InetAddress address) {
    this.network = network;
    this.name = name;
    this.address = address;
  }

  public String name() {
    return name;
  }

  public InetAddress address() {
    return address;
  }

  /** Takes an address that nobody has had, while the power is off. Nobody gets the old one. */
  public void readdress() {
    oldAddresses.add(address);
    address = network.spareAddressFor(this);
    network.eventLog.add(name, "moves to the address", address.getHostAddress());
  }

  boolean hasLeft(InetAddress old) {
    return oldAddresses.contains(old);
  }

  /**
   * Starts a process. {@code wake} hears when one of the channels that it watches becomes ready.
   */
  public SocketStack boot(Supplier<Runnable> callersWake) {
    stack = new SocketStack(this, callersWake);
    return stack;
  }

  /** Ends the process, if there is one. The kernel closes its sockets, unless the power is off. */
  public void endProcess() {
    heldOutput = null;
    if (stack != null) {
      stack.end(powered);
      stack = null;
    }
  }

  /** What its process does to the network from here on waits, and is lost if that process ends. */
  public void holdOutput() {
    if (heldOutput == null) {
      heldOutput = new ArrayList<>();
    }
  }

  public void releaseOutput() {
    List<Runnable> held = heldOutput;
    heldOutput = null;
    if (held != null) {
      held.forEach(Runnable::run);
    }
  }

  /** Does something of its process to the network, at once unless that is held back. */
  void output(Runnable action) {
    if (heldOutput == null) {
      action.run();
    } else {
      heldOutput.add(action);
    }
  }

  /** With no power, a node answers nothing. With power and no process, it refuses connections. */
  public void setPowered(boolean on) {
    powered = on;
    if (!on) {
      List.copyOf(orphans).forEach(TcpEndpoint::vanish);
      connections.clear();
    }
    network.reviewConnections();
  }

  boolean isPowered() {
    return powered;
  }

  @Nullable SocketStack stack() {
    return stack;
  }

  List<TcpEndpoint> endpoints() {
    return stack == null ? List.of() : List.copyOf(stack.endpoints);
  }

  /** To its present address. */
  Link linkTo(Node other) {
    Link link = links.computeIfAbsent(other, to -> new Link(network, this, to));
    if (link.isToOldAddress()) {
      link = link.toAddress(other.address);
      links.put(other, link);
    }
    return link;
  }

  /** The address that this node's packets to {@code target} come from. */
  InetAddress sourceFor(InetAddress target) {
    return Network.isLocalOnly(target) || target.isAnyLocalAddress() ? Network.LOOPBACK : address;
  }

  void log(String verb, Node other, int port) {
    network.eventLog.add(name, verb, other.name, port);
  }

  void logReceipt(String verb, Node sender, int port) {
    network.eventLog.add(LogEntry.Type.RECEIPT, name, verb, sender.name, port);
  }

  Message logControl(String verb, Node receiver, int port) {
    return network.eventLog.add(LogEntry.Type.CONTROL, name, verb, receiver.name, port);
  }
}
