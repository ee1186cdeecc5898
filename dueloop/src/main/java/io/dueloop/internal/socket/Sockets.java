package io.dueloop.internal.socket;

import io.dueloop.internal.util.Require;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.channels.Channel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SocketChannel;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Opening and closing the JDK's channels. */
public final class Sockets {
  private static final String OCTET = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
  private static final Pattern IPV4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
  private static final String KEEP_IDLE = "TCP_KEEPIDLE";

  /**
   * A probe after a minute of silence, and five more at ten seconds' distance. Linux would wait two
   * hours. The options go by name, since a runtime may lack the module that declares them.
   */
  private static final Map<String, Integer> KEEP_ALIVE =
      Map.of(KEEP_IDLE, 60, "TCP_KEEPINTERVAL", 10, "TCP_KEEPCOUNT", 6);

  private Sockets() {}

  public interface Setup {
    void run() throws IOException;
  }

  /** Makes a new channel non-blocking, sets its options, and closes it if anything fails. */
  public static <C extends SelectableChannel & NetworkChannel> void prepare(
      C channel, Map<SocketOption<?>, Object> options, Setup then) throws IOException {
    prepare(channel, options, false, then);
  }

  /**
   * As {@link #prepare}, for a channel from a listener that was prepared with the same options.
   * Most systems pass the listener's times for keep-alive on, so one call finds that three can be
   * saved.
   */
  public static void prepareAccepted(
      SocketChannel channel, Map<SocketOption<?>, Object> options, Setup then) throws IOException {
    prepare(channel, options, isReal(channel), then);
  }

  private static <C extends SelectableChannel & NetworkChannel> void prepare(
      C channel, Map<SocketOption<?>, Object> options, boolean mayInherit, Setup then)
      throws IOException {
    try {
      channel.configureBlocking(false);
      if ((channel instanceof SocketChannel || isReal(channel))
          && options.get(StandardSocketOptions.SO_KEEPALIVE) instanceof Boolean on
          && on
          && !(mayInherit && hasTunedKeepAlive(channel))) {
        tuneKeepAlive(channel);
      }
      setOptions(channel, options);
      then.run();
    } catch (Throwable e) {
      close(channel);
      throw e;
    }
  }

  /** Whether it is the JDK's own, as a simulated channel is not. */
  static boolean isReal(Channel channel) {
    return Channel.class.getModule().equals(channel.getClass().getModule());
  }

  private static boolean hasTunedKeepAlive(NetworkChannel channel) throws IOException {
    for (SocketOption<?> option : channel.supportedOptions()) {
      if (option.name().equals(KEEP_IDLE)) {
        return channel.getOption(option).equals(KEEP_ALIVE.get(KEEP_IDLE));
      }
    }
    return false;
  }

  @SuppressWarnings("unchecked")
  private static void tuneKeepAlive(NetworkChannel channel) throws IOException {
    for (SocketOption<?> option : channel.supportedOptions()) {
      Integer value = KEEP_ALIVE.get(option.name());
      if (value != null) {
        channel.setOption((SocketOption<Integer>) option, value);
      }
    }
  }

  /** Sets those of the options that the channel has. */
  @SuppressWarnings("unchecked")
  private static void setOptions(NetworkChannel channel, Map<SocketOption<?>, Object> options)
      throws IOException {
    for (Map.Entry<SocketOption<?>, Object> option : options.entrySet()) {
      if (channel.supportedOptions().contains(option.getKey()) && !blocksClose(option)) {
        channel.setOption((SocketOption<Object>) option.getKey(), option.getValue());
      }
    }
  }

  /** A time to linger makes the kernel wait in close, even for a non-blocking socket. */
  private static boolean blocksClose(Map.Entry<SocketOption<?>, Object> option) {
    return option.getKey().equals(StandardSocketOptions.SO_LINGER) && (int) option.getValue() > 0;
  }

  /** Turns off a time to linger that the channel's former owner has set, for the same reason. */
  public static void stopLingering(SocketChannel channel) throws IOException {
    if (channel.supportedOptions().contains(StandardSocketOptions.SO_LINGER)
        && channel.getOption(StandardSocketOptions.SO_LINGER) > 0) {
      channel.setOption(StandardSocketOptions.SO_LINGER, -1);
    }
  }

  /** The IP address that the text spells out, if it does. No name server is asked. */
  public static @Nullable InetAddress parseLiteral(String host) {
    try {
      if (host.indexOf(':') >= 0) {
        // In brackets, the JDK takes nothing for a name.
        return InetAddress.getByName(host.startsWith("[") ? host : "[" + host + "]");
      }
      return IPV4.matcher(host).matches() ? InetAddress.getByName(host) : null;
    } catch (UnknownHostException malformed) {
      return null;
    }
  }

  public static SocketAddress resolved(SocketAddress address) {
    if (Require.given(address, "address") instanceof InetSocketAddress inet
        && inet.isUnresolved()) {
      throw new IllegalArgumentException(
          address + " is not resolved. Pass an IP address, or resolve the name in Async.toThread.");
    }
    return address;
  }

  /** Closes the channel so that its peer sees a reset, and the kernel drops what it holds. */
  public static void reset(SocketChannel channel) {
    try {
      channel.setOption(StandardSocketOptions.SO_LINGER, 0);
    } catch (IOException gone) {
      // There is no connection left to reset.
    }
    close(channel);
  }

  public static void close(SelectableChannel channel) {
    try {
      channel.close();
    } catch (IOException e) {
      // The descriptor is released all the same, and no data depends on the outcome.
    }
  }
}
