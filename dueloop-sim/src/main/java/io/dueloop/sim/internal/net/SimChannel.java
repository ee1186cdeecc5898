package io.dueloop.sim.internal.net;

import java.net.SocketOption;
import java.nio.channels.NetworkChannel;
import java.util.Set;

/**
 * A simulated channel of any kind. Each kind must extend another class of the JDK, so what they
 * share is here and in their {@link SocketState}.
 */
interface SimChannel extends NetworkChannel {
  SocketState state();

  /** The operations that would not have to wait. */
  int readyOps();

  @Override
  default <T> T getOption(SocketOption<T> option) {
    return state().options.get(option);
  }

  @Override
  default Set<SocketOption<?>> supportedOptions() {
    return SocketOptions.SUPPORTED;
  }
}
