package io.dueloop.sim.internal.net;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NetworkChannel;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A simulated channel of any kind. Each kind must extend another class of the JDK, so what they
 * share is here and in their {@link SocketState}.
 */
interface SimChannel extends NetworkChannel, Selectable {
  SocketState state();

  @Override
  default Watchers watchers() {
    return state().watchers;
  }

  @Override
  default boolean isPlain() {
    return state().isPlain;
  }

  @Override
  default <T> T getOption(SocketOption<T> option) throws IOException {
    state().kind.checkHas(option);
    checkOpen();
    return state().options.get(option);
  }

  /** What {@code setOption} does, which each kind must declare with its own return type. */
  default <T> void changeOption(SocketOption<T> option, T value) throws IOException {
    SocketKind kind = state().kind;
    kind.checkHas(option);
    if (!option.type().isInstance(value)) {
      throw SocketKind.invalid(option, value);
    }
    checkOpen();
    state().options.set(option, kind.effective(option, value));
  }

  @Override
  default @Nullable InetSocketAddress getLocalAddress() throws IOException {
    checkOpen();
    return state().local;
  }

  /** Whether the port that it was bound to is still its own. */
  default boolean holdsPort() {
    return true;
  }

  default void checkOpen() throws ClosedChannelException {
    if (!isOpen()) {
      throw new ClosedChannelException();
    }
  }

  @Override
  default Set<SocketOption<?>> supportedOptions() {
    return state().kind.options;
  }
}
