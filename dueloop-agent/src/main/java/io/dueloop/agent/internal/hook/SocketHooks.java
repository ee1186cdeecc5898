package io.dueloop.agent.internal.hook;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketImpl;
import java.nio.channels.Channel;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;
import java.util.function.Supplier;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;
import sun.nio.ch.DefaultSelectorProvider;

/** Gives a host's code the sockets, channels and selectors of the simulated network. */
public final class SocketHooks {
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final long PACKET_ROOM =
      UNSAFE.objectFieldOffset(DatagramPacket.class, "bufLength");
  private static final long PACKET_LENGTH =
      UNSAFE.objectFieldOffset(DatagramPacket.class, "length");

  private static volatile Supplier<@Nullable SelectorProvider> ofPoller = () -> null;

  private SocketHooks() {}

  /** Each operating system has a class of its own. */
  public static String providerClass() {
    return DefaultSelectorProvider.get().getClass().getName();
  }

  /**
   * The supplier tells whether the caller is making a loop's poller, whose selector never waits.
   */
  public static void findPollersBy(Supplier<@Nullable SelectorProvider> supplier) {
    ofPoller = supplier;
  }

  private static SelectorProvider sockets() {
    return Guest.require().sockets();
  }

  public static boolean hasSelectors() {
    return Guards.inside() || ofPoller.get() != null;
  }

  public static AbstractSelector selector() throws IOException {
    SelectorProvider loops = ofPoller.get();
    return (loops != null ? loops : sockets()).openSelector();
  }

  public static SocketChannel channel() throws IOException {
    return sockets().openSocketChannel();
  }

  public static SocketChannel channelOf(SelectorProvider real, ProtocolFamily family)
      throws IOException {
    return sockets().openSocketChannel(family);
  }

  public static ServerSocketChannel listener() throws IOException {
    return sockets().openServerSocketChannel();
  }

  public static ServerSocketChannel listenerOf(SelectorProvider real, ProtocolFamily family)
      throws IOException {
    return sockets().openServerSocketChannel(family);
  }

  public static DatagramChannel datagrams() throws IOException {
    return sockets().openDatagramChannel();
  }

  public static DatagramChannel datagramsOf(SelectorProvider real, ProtocolFamily family)
      throws IOException {
    return sockets().openDatagramChannel(family);
  }

  public static Pipe pipe() throws IOException {
    return sockets().openPipe();
  }

  public static @Nullable Channel inherited() {
    return null;
  }

  public static SocketImpl plainSocket(boolean isServer) {
    return new PlainSocket(Guest.require(), isServer);
  }

  /** The JDK's own subclasses, which are delegates themselves, pass an address that means none. */
  public static boolean needsDelegate(@Nullable SocketAddress at) {
    return Guards.inside() && (at == null || at.getClass().getNestHost() != DatagramSocket.class);
  }

  public static DatagramSocket plainDatagrams(@Nullable SocketAddress at, Class<?> type)
      throws IOException {
    if (type != DatagramSocket.class) {
      throw new UnsupportedOperationException(
          "A MulticastSocket cannot be simulated. Send to each host with a DatagramSocket.");
    }
    DatagramChannel channel = datagrams();
    Guest.require().makePlain(channel);
    DatagramSocket socket = channel.socket();
    socket.setBroadcast(true);
    if (at != null) {
      socket.bind(at);
    }
    return socket;
  }

  public static int roomIn(DatagramPacket packet) {
    return UNSAFE.getInt(packet, PACKET_ROOM);
  }

  public static void setReceived(DatagramPacket packet, int length) {
    UNSAFE.putInt(packet, PACKET_LENGTH, length);
  }
}
