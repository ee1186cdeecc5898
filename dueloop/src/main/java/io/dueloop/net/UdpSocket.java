package io.dueloop.net;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.job.Job;
import io.dueloop.internal.job.Origin;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.socket.Handles;
import io.dueloop.internal.socket.Ports;
import io.dueloop.internal.socket.SharedBuffers;
import io.dueloop.internal.socket.Sockets;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.task.Async;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.PortUnreachableException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.MembershipKey;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A UDP socket on a loop. Tasks use {@link #receive} and {@link #send}; callbacks use {@link
 * #onReceive} and {@link #trySend}. Datagrams wait in the kernel, which drops them when its buffer
 * is full. Addresses must be resolved. Only the loop's owner may use it.
 */
public final class UdpSocket implements AutoCloseable {
  /** Datagrams that a task or a receiver handles before the rest of the loop gets a turn. */
  private static final int FAIR_SHARE = 64;

  /** Takes datagrams. Its methods are callbacks on the loop, so they cannot suspend. */
  @FunctionalInterface
  public interface Receiver {
    /** The buffer is shared, so copy what you need before returning. */
    void received(ByteBuffer data, InetSocketAddress sender);

    /**
     * Nobody listened for a datagram that a {@linkplain #connect connected} socket sent. By
     * default, this is ignored.
     */
    default void refused(PortUnreachableException refusal) {}
  }

  private record Membership(InetAddress group, NetworkInterface on) {}

  private final EventLoop loop;
  private final Engine engine;
  private final DatagramChannel channel;
  private final InetSocketAddress address;
  private final Runnable closeHook = this::close;
  private final DatagramWaiters readable;
  private final DatagramWaiters writable;
  private @Nullable Handle receiver;
  private final Map<Membership, MembershipKey> memberships = new HashMap<>();
  private @Nullable InetSocketAddress peer;
  private int calls;

  private UdpSocket(EventLoop loop, DatagramChannel channel) throws IOException {
    this.loop = loop;
    this.engine = Engine.of(loop);
    this.channel = channel;
    address = (InetSocketAddress) channel.getLocalAddress();
    readable = new DatagramWaiters(wake -> loop.addReader(channel, wake));
    writable = new DatagramWaiters(wake -> loop.addWriter(channel, wake));
    engine.addCloseHook(closeHook);
  }

  /**
   * Binds a socket on the loop that runs this code. Port 0 picks a free one. It does not suspend.
   */
  public static UdpSocket bind(InetSocketAddress at) throws IOException {
    return bind(at, NetOptions.defaults());
  }

  /** As {@link #bind(InetSocketAddress)}. Of the options, the socket options apply. */
  public static UdpSocket bind(InetSocketAddress at, NetOptions options) throws IOException {
    return bind(EventLoop.current(), at, options);
  }

  /** As {@link #bind(InetSocketAddress, NetOptions)}, for the loop's owner. */
  public static UdpSocket bind(EventLoop loop, InetSocketAddress at, NetOptions options)
      throws IOException {
    Engine.of(loop).checkMaySchedule("bind");
    Sockets.resolved(at);
    if (Require.given(options, "options").values.tls != null) {
      throw new IllegalArgumentException("UDP has no TLS. Pass options without it.");
    }
    DatagramChannel channel = Engine.of(loop).provider().openDatagramChannel();
    try {
      Sockets.prepare(
          channel,
          options.values.socketOptions,
          () -> Ports.of(loop).bind(at, () -> channel.bind(at)));
      return new UdpSocket(loop, channel);
    } catch (Throwable e) {
      Sockets.close(channel);
      throw e;
    }
  }

  /** The address that it is bound to. Any thread may ask. */
  public InetSocketAddress address() {
    return address;
  }

  /**
   * Ties the socket to one peer for good: it sends only there, and receives only from there.
   * Datagrams that are waiting are dropped, and empty ones can no longer be sent. It sends nothing,
   * and does not suspend.
   *
   * <p>If the peer's host then reports that nobody listens, the next receive or send throws a
   * {@link PortUnreachableException} and does nothing else, or {@link Receiver#refused} is called.
   * The socket stays usable.
   *
   * <p>Empty datagrams are refused because the JDK would silently drop them.
   *
   * @throws IllegalStateException if it is connected already
   */
  public void connect(InetSocketAddress peer) throws IOException {
    engine.check("connect");
    checkOpen();
    Sockets.resolved(peer);
    if (this.peer != null) {
      throw new IllegalStateException(
          "This socket is connected to " + this.peer + " already. Bind another for " + peer + ".");
    }
    channel.connect(peer);
    this.peer = (InetSocketAddress) channel.getRemoteAddress();
  }

  /**
   * Also receives what is sent to a multicast group at this socket's port, on that interface. The
   * socket must be bound to the wildcard address or, except on Windows, to the group's. Joining
   * again changes nothing, and closing leaves all groups. It does not suspend.
   *
   * <p>A sender need not join: the socket options {@code IP_MULTICAST_IF} and {@code
   * IP_MULTICAST_TTL} say where its datagrams go.
   *
   * @throws IllegalArgumentException if the address is not a multicast address
   */
  public void joinGroup(InetAddress group, NetworkInterface on) throws IOException {
    engine.check("joinGroup");
    checkOpen();
    Membership membership = membership(group, on);
    try {
      memberships.put(membership, channel.join(group, on));
    } catch (SocketException e) {
      throw withCause(
          new SocketException(
              "Cannot join " + group + " on " + on.getName() + ": " + e.getMessage()),
          e);
    }
  }

  /**
   * Undoes {@link #joinGroup}, if it has joined. Datagrams that are waiting stay. It does not
   * suspend.
   */
  public void leaveGroup(InetAddress group, NetworkInterface on) {
    engine.check("leaveGroup");
    MembershipKey key = memberships.remove(membership(group, on));
    if (key != null) {
      key.drop();
    }
  }

  private static Membership membership(InetAddress group, NetworkInterface on) {
    if (!Require.given(group, "group").isMulticastAddress()) {
      throw new IllegalArgumentException(
          group + " is not a multicast address. Pass one in 224.0.0.0/4 or ff00::/8.");
    }
    return new Membership(group, Require.given(on, "interface"));
  }

  /**
   * Suspends until there is a datagram, puts it in the buffer, and returns its sender. What does
   * not fit is lost; 65,535 bytes hold any datagram. If cancelled, it has consumed nothing.
   *
   * @throws IllegalStateException while there is a receiver from {@link #onReceive}
   */
  public InetSocketAddress receive(ByteBuffer into) throws IOException {
    beginCall("receive");
    InetSocketAddress sender = tryReceive(into);
    return sender != null ? sender : readable.retry(() -> tryReceive(into));
  }

  private @Nullable InetSocketAddress tryReceive(ByteBuffer into) throws IOException {
    Awaits.beforeTaking();
    checkOpen();
    checkOneStyle(receiver != null && !receiver.isCancelled());
    try {
      return (InetSocketAddress) channel.receive(Require.given(into, "buffer"));
    } catch (PortUnreachableException e) {
      throw named(e);
    }
  }

  private PortUnreachableException named(PortUnreachableException bare) {
    return withCause(
        new PortUnreachableException(
            "Nobody listens at " + peer + ", which refused an earlier datagram."),
        bare);
  }

  private static <E extends IOException> E withCause(E failure, IOException cause) {
    failure.initCause(cause);
    return failure;
  }

  /**
   * Sends the remaining bytes as one datagram, and suspends first while the kernel has no room. If
   * cancelled, it has sent nothing.
   */
  public void send(ByteBuffer data, InetSocketAddress to) throws IOException {
    beginCall("send");
    if (!trySend(data, to)) {
      writable.retry(() -> trySend(data, to) ? to : null);
    }
  }

  private void beginCall(String method) {
    Awaits.checkTask(engine, method);
    if (++calls % FAIR_SHARE == 0) {
      Async.yieldNow();
    }
  }

  /**
   * Sends the remaining bytes as one datagram if the kernel has room, and returns whether it did.
   */
  public boolean trySend(ByteBuffer data, InetSocketAddress to) throws IOException {
    engine.check("trySend");
    checkOpen();
    Sockets.resolved(to);
    int size = Require.given(data, "data").remaining();
    if (peer != null && !peer.equals(to)) {
      throw new IllegalArgumentException(
          "This socket is connected to "
              + peer
              + ", so it cannot send to "
              + to
              + ". Use one that is not connected.");
    }
    if (size == 0 && peer != null) {
      throw new IllegalArgumentException(
          "The JDK drops an empty datagram on a connected socket. Send a byte, or do not connect.");
    }
    if (size == 0 && !hasRoom()) {
      return false;
    }
    try {
      return channel.send(data, to) == size;
    } catch (PortUnreachableException e) {
      throw named(e);
    } catch (SocketException e) {
      if (e.getClass() != SocketException.class) {
        throw e; // The caller may be catching it by its class.
      }
      throw withCause(
          new SocketException("Cannot send " + size + " bytes to " + to + ": " + e.getMessage()),
          e);
    }
  }

  /** The JDK's send returns 0 for an empty datagram, whether or not the kernel took it. */
  private boolean hasRoom() throws IOException {
    try (Selector probe = channel.provider().openSelector()) {
      channel.register(probe, SelectionKey.OP_WRITE);
      return probe.selectNow() > 0;
    }
  }

  /**
   * Gives each datagram to the receiver, until the handle is cancelled. It replaces an earlier one.
   *
   * @throws IllegalStateException while a task waits in {@link #receive}
   */
  public Handle onReceive(Receiver taker) {
    Require.given(taker, "receiver");
    engine.check("onReceive");
    checkOneStyle(readable.hasWaiters());
    Executor context = engine.propagation.capture();
    receiver =
        loop.addReader(
            channel,
            new Job() {
              @Override
              public void run() {
                context.execute(() -> deliver(taker));
              }

              @Override
              public String label() {
                return Origin.nameOf(taker.getClass());
              }
            });
    return receiver;
  }

  private void checkOpen() throws SocketException {
    if (!channel.isOpen()) {
      throw new SocketException("The UDP socket on " + address + " is closed.");
    }
  }

  private static void checkOneStyle(boolean otherInUse) {
    if (otherInUse) {
      throw new IllegalStateException(
          "This socket is read through receive and onReceive at once. Use one of them.");
    }
  }

  private void deliver(Receiver taker) {
    Handle own = requireNonNull(receiver);
    ByteBuffer buffer = SharedBuffers.of(engine).input;
    try {
      for (int left = FAIR_SHARE; left > 0 && !own.isCancelled(); left--) {
        SocketAddress sender = channel.receive(buffer.clear());
        if (sender == null) {
          return;
        }
        taker.received(buffer.flip(), (InetSocketAddress) sender);
      }
    } catch (PortUnreachableException e) {
      taker.refused(named(e));
    } catch (IOException e) {
      throw new UncheckedIOException("Could not receive on " + address, e);
    }
  }

  /** Closes it now. Tasks that wait get an {@link IOException}. It does not suspend. */
  @Override
  public void close() {
    engine.check("close");
    engine.removeCloseHook(closeHook);
    Handles.cancelAll(receiver);
    readable.wakeAll();
    writable.wakeAll();
    Ports.of(loop).close(channel);
  }
}
