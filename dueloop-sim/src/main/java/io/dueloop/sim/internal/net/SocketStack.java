package io.dueloop.sim.internal.net;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.loop.World;
import io.dueloop.sim.internal.events.Draws;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.Pipe;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The sockets of one process on a node. Once that has ended, none of them reaches the network. */
public final class SocketStack extends SelectorProvider {
  final Node node;

  /** Gives what wakes the loop whose code is running, and so owns a selector that is opened. */
  private final Supplier<Runnable> callersWake;

  final Draws readyOrder;
  final PortTable<SimChannel> tcpPorts;
  final PortTable<SimDatagramChannel> udpPorts;
  final Set<TcpEndpoint> endpoints = new LinkedHashSet<>();
  final List<SimSelector> selectors = new ArrayList<>();
  private final Draws sharedPorts;
  private boolean ended;

  /** Null without the agent, when nothing may block. */
  private @Nullable Callers callers;

  SocketStack(Node node, Supplier<Runnable> callersWake) {
    this.node = node;
    this.callersWake = callersWake;
    readyOrder = new Draws(node.network.seed, "ready channels", node.name());
    sharedPorts = new Draws(node.network.seed, "shared ports", node.name());
    tcpPorts = new PortTable<>(node, node.connections);
    udpPorts = new PortTable<>(node, new ConnectionPorts());
  }

  /** Whether the loop that this wakes has a reason to poll now. */
  public boolean needsPoll(Runnable wake) {
    for (int i = 0; i < selectors.size(); i++) {
      if (selectors.get(i).wake == wake && selectors.get(i).needsPoll()) {
        return true;
      }
    }
    return false;
  }

  public void allowBlocking(Callers threads) {
    callers = threads;
  }

  /** The channel is to stand behind a {@code Socket}, or another socket of {@code java.net}. */
  public static void makePlain(NetworkChannel channel) {
    ((SimChannel) channel).state().isPlain = true;
  }

  void end(boolean powered) {
    ended = true;
    for (TcpEndpoint endpoint : List.copyOf(endpoints)) {
      if (powered) {
        endpoint.close(false);
      } else {
        endpoint.vanish();
      }
    }
  }

  @Nullable SimServerSocketChannel listenerAt(InetSocketAddress address) {
    return (SimServerSocketChannel)
        tcpPorts.holderOf(
            address,
            SimServerSocketChannel.class::isInstance,
            count -> (int) sharedPorts.below(count));
  }

  /** What to add to a refusal, if the port has a listener that only its own host can reach. */
  String hintFor(int port) {
    return listenerAt(new InetSocketAddress(Network.LOOPBACK, port)) == null
        ? ""
        : ": that host listens only on 127.0.0.1. Listen on new InetSocketAddress(port) instead.";
  }

  /** Before each call on a channel that could reach the network. */
  <C extends SelectableChannel & Selectable> void check(C channel) throws IOException {
    checkAlive(channel);
    if (channel.isBlocking() && callers == null) {
      throw World.refusal("A blocking socket", "Call configureBlocking(false), or use Net.");
    }
    if (channel.isBlocking() && !channel.isPlain()) {
      Wait.closeIfInterrupted(channel);
    }
  }

  /** Before each blocking call on a channel's {@code socket()}. */
  void checkViewsMayBlock() {
    if (callers == null) {
      throw TcpViews.blocking();
    }
  }

  Callers callers() {
    return requireNonNull(callers);
  }

  /** Returns whether the channel is ready, which one that blocks always is by then. */
  <C extends SelectableChannel & Selectable> boolean awaitIfBlocking(
      C channel, int op, int timeoutMillis, String call) throws IOException {
    if ((channel.readyOps() & op) != 0) {
      return true;
    }
    if (!channel.isBlocking()) {
      polled();
      return false;
    }
    new Wait(callers(), timeoutMillis).untilReady(channel, op, call);
    return true;
  }

  /** Passes on a count of bytes. A caller that gets none may be spinning. */
  int counted(int bytes) {
    if (bytes == 0) {
      polled();
    }
    return bytes;
  }

  private void polled() {
    if (callers != null) {
      callers.polled();
    }
  }

  void checkAlive(SelectableChannel channel) throws IOException {
    if (!channel.isOpen()) {
      throw new ClosedChannelException();
    }
    if (ended) {
      throw new SocketException("The process on " + node.name() + " has ended.");
    }
  }

  static InetSocketAddress inet(SocketAddress address) {
    if (!(requireNonNull(address) instanceof InetSocketAddress inet)) {
      throw new UnsupportedAddressTypeException();
    }
    if (inet.isUnresolved()) {
      throw new UnresolvedAddressException();
    }
    return inet;
  }

  /** As a peer's address, the wildcard means this host. */
  static InetSocketAddress remote(SocketAddress address) {
    InetSocketAddress inet = inet(address);
    return inet.getAddress().isAnyLocalAddress()
        ? new InetSocketAddress(Network.LOOPBACK, inet.getPort())
        : inet;
  }

  /** Where the packets of a socket that is bound to {@code local} come from. */
  InetSocketAddress source(InetSocketAddress local, InetSocketAddress target) {
    return local.getAddress().isAnyLocalAddress()
        ? new InetSocketAddress(node.sourceFor(target.getAddress()), local.getPort())
        : local;
  }

  static void checkWritable(ByteBuffer into) {
    if (into.isReadOnly()) {
      throw new IllegalArgumentException("Read-only buffer");
    }
  }

  static InetSocketAddress orWildcard(@Nullable InetSocketAddress address) {
    return address != null ? address : new InetSocketAddress(0);
  }

  Link linkTo(InetSocketAddress address) throws NoRouteToHostException {
    Node found = node.network.find(address.getAddress(), node);
    if (found == null) {
      throw new NoRouteToHostException(
          "No simulated host has the address "
              + address.getAddress().getHostAddress()
              + ". Use a host's name, or its address(port)");
    }
    Link link = node.linkTo(found);
    return found.hasLeft(address.getAddress()) ? link.toAddress(address.getAddress()) : link;
  }

  @Override
  public AbstractSelector openSelector() {
    return callers == null ? openSelectorOf(callersWake.get()) : new ThreadSelector(this, callers);
  }

  AbstractSelector openSelectorOf(Runnable wake) {
    SimSelector selector = new SimSelector(this, wake);
    selectors.add(selector);
    return selector;
  }

  @Override
  public SocketChannel openSocketChannel() {
    return new SimSocketChannel(this);
  }

  @Override
  public SocketChannel openSocketChannel(ProtocolFamily family) {
    refuseUnix(family);
    return openSocketChannel();
  }

  @Override
  public ServerSocketChannel openServerSocketChannel() {
    return new SimServerSocketChannel(this);
  }

  @Override
  public ServerSocketChannel openServerSocketChannel(ProtocolFamily family) {
    refuseUnix(family);
    return openServerSocketChannel();
  }

  @Override
  public DatagramChannel openDatagramChannel() {
    return new SimDatagramChannel(this);
  }

  @Override
  public DatagramChannel openDatagramChannel(ProtocolFamily family) {
    refuseUnix(family);
    return openDatagramChannel();
  }

  @Override
  public Pipe openPipe() {
    if (callers == null) {
      throw World.refusal("A pipe", "Use an AsyncQueue, or TCP to 127.0.0.1.");
    }
    return new SimPipe(this);
  }

  private static void refuseUnix(ProtocolFamily family) {
    if (family == StandardProtocolFamily.UNIX) {
      throw World.refusal("A Unix-domain socket", "Use TCP to 127.0.0.1.");
    }
  }
}
