package io.dueloop.internal.socket;

import io.dueloop.internal.util.Require;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SocketChannel;
import java.util.Map;

/** Opening and closing the JDK's channels. */
public final class Sockets {
  private Sockets() {}

  public interface Setup {
    void run() throws IOException;
  }

  /** Makes a new channel non-blocking, sets its options, and closes it if anything fails. */
  public static <C extends SelectableChannel & NetworkChannel> void prepare(
      C channel, Map<SocketOption<?>, Object> options, Setup then) throws IOException {
    try {
      channel.configureBlocking(false);
      setOptions(channel, options);
      then.run();
    } catch (IOException | RuntimeException e) {
      close(channel);
      throw e;
    }
  }

  /** Sets those of the options that the channel has. */
  @SuppressWarnings("unchecked")
  private static void setOptions(NetworkChannel channel, Map<SocketOption<?>, Object> options)
      throws IOException {
    for (Map.Entry<SocketOption<?>, Object> option : options.entrySet()) {
      if (channel.supportedOptions().contains(option.getKey())) {
        channel.setOption((SocketOption<Object>) option.getKey(), option.getValue());
      }
    }
  }

  /** The JDK's own exception does not say which address. */
  public static BindException cannotBind(SocketAddress at, BindException cause) {
    BindException named =
        new BindException(
            "Cannot bind to "
                + at
                + ": "
                + cause.getMessage()
                + ". Choose another address, or stop what is using it.");
    named.initCause(cause);
    return named;
  }

  public static SocketAddress resolved(SocketAddress address) {
    if (Require.given(address, "address") instanceof InetSocketAddress inet
        && inet.isUnresolved()) {
      throw new IllegalArgumentException(
          address + " is not resolved. Pass an IP address, or resolve the name in Async.toThread.");
    }
    return address;
  }

  static void reset(SocketChannel channel) {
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
