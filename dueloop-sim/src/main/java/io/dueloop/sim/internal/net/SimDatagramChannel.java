package io.dueloop.sim.internal.net;

import io.dueloop.internal.loop.World;
import io.dueloop.sim.internal.events.EventQueue;
import io.dueloop.sim.internal.events.Message;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.PortUnreachableException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.nio.ByteBuffer;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.MembershipKey;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.SelectionKey;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A UDP socket. Each datagram has a latency of its own, so a later one may overtake it. */
final class SimDatagramChannel extends DatagramChannel implements SimChannel {
  private static final int LARGEST = 65_507;

  /**
   * Linux's default for the receive buffer, of which it charges each datagram more than its size.
   */
  private static final int BUFFER = 208 << 10;

  private static final int OVERHEAD = 768;

  private record Datagram(InetSocketAddress sender, ByteBuffer bytes) {}

  final SocketStack stack;
  private final SocketState state = new SocketState(SocketKind.DATAGRAM);
  private final Deque<Datagram> received = new ArrayDeque<>();
  private @Nullable InetSocketAddress peer;
  private @Nullable DatagramSocket view;
  private int buffered;

  /** Whether the peer's host has said that nobody listens. Only a connected socket hears that. */
  private boolean unreachable;

  SimDatagramChannel(SocketStack stack) {
    super(stack);
    this.stack = stack;
  }

  @Override
  public DatagramChannel bind(@Nullable SocketAddress at) throws IOException {
    state.bind(this, stack, stack.udpPorts, at);
    return this;
  }

  private InetSocketAddress boundAddress() throws IOException {
    return state.local != null ? state.local : state.bind(this, stack, stack.udpPorts, null);
  }

  @Override
  public DatagramChannel connect(SocketAddress address) throws IOException {
    InetSocketAddress remote = SocketStack.remote(address);
    stack.checkAlive(this);
    if (peer != null) {
      throw new AlreadyConnectedException();
    }
    boundAddress();
    peer = remote;
    received.clear();
    buffered = 0;
    unreachable = false;
    return this;
  }

  @Override
  public DatagramChannel disconnect() {
    if (isOpen()) {
      peer = null;
    }
    return this;
  }

  @Override
  public int send(ByteBuffer data, SocketAddress address) throws IOException {
    InetSocketAddress target = SocketStack.inet(address);
    stack.check(this);
    if (peer != null && !peer.equals(target)) {
      throw new AlreadyConnectedException();
    }
    if (peer != null && !data.hasRemaining() && !isPlain()) {
      return 0; // The JDK sends no empty datagram on a connected channel.
    }
    if (target.getAddress().isMulticastAddress()) {
      throw multicast();
    }
    if (data.remaining() > LARGEST) {
      throw new SocketException("Message too long");
    }
    if (takeRefusal()) {
      int lost = data.remaining();
      data.position(data.limit());
      return lost;
    }
    Link link = stack.linkTo(target);
    InetSocketAddress sender = stack.source(boundAddress(), target);
    byte[] bytes = new byte[data.remaining()];
    data.get(bytes);
    stack.node.output(() -> launch(link, sender, target, bytes));
    return bytes.length;
  }

  private void launch(Link link, InetSocketAddress sender, InetSocketAddress target, byte[] bytes) {
    int copies = link.copiesOfADatagram();
    Message message =
        link.network.eventLog.addBytes(
            link.from.name(),
            copies > 0
                ? "sends a datagram to"
                : link.isToOldAddress()
                    ? "loses a datagram for an old address of"
                    : "loses a datagram for",
            link.to.name(),
            target.getPort(),
            bytes);
    if (copies == 0) {
      message.depart().lose();
    }
    for (int copy = 0; copy < copies; copy++) {
      Message.Packet trace = message.depart();
      Datagram datagram = new Datagram(sender, ByteBuffer.wrap(bytes));
      new DatagramFlight(
              link, target.getPort(), bytes, trace, () -> arrive(link, target, datagram, trace))
          .launch();
    }
  }

  private static void after(Link link, Runnable arrival) {
    EventQueue events = link.network.events;
    events.at(
        events.now() + link.latency(),
        () -> {
          if (!link.isCut()) {
            arrival.run();
          }
        });
  }

  /** At the other node. */
  private void arrive(
      Link link, InetSocketAddress target, Datagram datagram, Message.Packet trace) {
    SocketStack theirs = link.to.stack();
    SimDatagramChannel receiver =
        theirs == null ? null : receiverOn(theirs, target, datagram.sender);
    if (receiver == null) {
      trace.lose();
      after(link.to.linkTo(link.from), () -> refusalArrives(datagram.sender, target));
    } else if (receiver.buffered >= BUFFER) {
      trace.lose();
      link.to.log("has no room for a datagram from", link.from, target.getPort());
    } else {
      trace.arrive();
      link.to.logReceipt("gets a datagram from", link.from, target.getPort());
      receiver.buffered += datagram.bytes.remaining() + OVERHEAD;
      receiver.received.add(datagram);
      receiver.state.watchers.changed();
    }
  }

  /** It goes to whichever socket the target's own datagrams would reach. */
  private void refusalArrives(InetSocketAddress sender, InetSocketAddress target) {
    SimDatagramChannel told = receiverOn(stack, /* target= */ sender, /* sender= */ target);
    if (told != null && told.peer != null) {
      told.unreachable = true;
      told.state.watchers.changed();
    }
  }

  /**
   * A socket that is connected to the sender comes first. One sender always reaches the same one.
   */
  private static @Nullable SimDatagramChannel receiverOn(
      SocketStack theirs, InetSocketAddress target, InetSocketAddress sender) {
    IntUnaryOperator choice = count -> sender.getPort() % count;
    SimDatagramChannel connected =
        theirs.udpPorts.holderOf(target, channel -> sender.equals(channel.peer), choice);
    return connected != null
        ? connected
        : theirs.udpPorts.holderOf(target, channel -> channel.peer == null, choice);
  }

  /** Takes the error, if there is one. The JDK throws it only while the channel is connected. */
  private boolean takeRefusal() throws PortUnreachableException {
    boolean refused = unreachable;
    unreachable = false;
    if (refused && peer != null) {
      throw new PortUnreachableException();
    }
    return refused;
  }

  @Override
  public @Nullable SocketAddress receive(ByteBuffer into) throws IOException {
    return receive(into, 0);
  }

  @Nullable SocketAddress receive(ByteBuffer into, int timeoutMillis) throws IOException {
    SocketStack.checkWritable(into);
    stack.check(this);
    boundAddress();
    do {
      if (!stack.awaitIfBlocking(this, SelectionKey.OP_READ, timeoutMillis, "Receive")) {
        return null;
      }
    } while (takeRefusal() && isBlocking());
    Datagram first = received.poll();
    if (first == null) {
      return null;
    }
    buffered -= first.bytes.remaining() + OVERHEAD;
    into.put(first.bytes.limit(Math.min(first.bytes.remaining(), into.remaining())));
    return first.sender;
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    connectedPeer();
    SocketStack.checkWritable(into);
    int before = into.position();
    if (!into.hasRemaining() || receive(into) == null) {
      return 0;
    }
    return into.position() > before
        ? into.position() - before
        : -1; // So the JDK reads an empty one.
  }

  @Override
  public int write(ByteBuffer data) throws IOException {
    return send(data, connectedPeer());
  }

  private InetSocketAddress connectedPeer() throws IOException {
    checkOpen();
    if (peer == null) {
      throw new NotYetConnectedException();
    }
    return peer;
  }

  @Override
  public long read(ByteBuffer[] buffers, int offset, int length) {
    throw World.refusal("Scattering a datagram", "Read it into one buffer.");
  }

  @Override
  public long write(ByteBuffer[] buffers, int offset, int length) {
    throw World.refusal("Gathering a datagram", "Write it from one buffer.");
  }

  @Override
  public MembershipKey join(InetAddress group, NetworkInterface on) {
    throw multicast();
  }

  @Override
  public MembershipKey join(InetAddress group, NetworkInterface on, InetAddress source) {
    throw multicast();
  }

  static UnsupportedOperationException multicast() {
    return World.refusal("Multicast", "Send to each host.");
  }

  @Override
  protected void implCloseSelectableChannel() {
    state.watchers.closeWhenUnwatched(() -> stack.udpPorts.release(state.local, this));
  }

  @Override
  public int readyOps() {
    return unreachable
        ? ALL_OPS
        : SelectionKey.OP_WRITE | (received.isEmpty() ? 0 : SelectionKey.OP_READ);
  }

  @Override
  public SocketState state() {
    return state;
  }

  @Override
  public boolean isConnected() {
    return peer != null && isOpen();
  }

  @Override
  public @Nullable SocketAddress getRemoteAddress() throws IOException {
    checkOpen();
    return peer;
  }

  @Nullable InetSocketAddress remote() {
    return peer;
  }

  @Override
  public DatagramSocket socket() {
    if (view == null) {
      view = new UdpView(this);
    }
    return view;
  }

  @Override
  public <T> DatagramChannel setOption(SocketOption<T> option, T value) throws IOException {
    changeOption(option, value);
    return this;
  }

  @Override
  public @Nullable InetSocketAddress getLocalAddress() throws IOException {
    return SimChannel.super.getLocalAddress();
  }

  @Override
  protected void implConfigureBlocking(boolean block) {}
}
