package io.dueloop.sim;

import io.dueloop.internal.loop.CurrentLoop;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.World;
import io.dueloop.sim.internal.run.Agent;
import io.dueloop.sim.internal.run.Pollers;
import java.io.IOException;
import java.net.ProtocolFamily;
import java.nio.channels.Channel;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;
import org.jspecify.annotations.Nullable;

/**
 * Puts a library that opens its own NIO channels, such as Netty, on the simulated network. Code on
 * a simulated host's loop gets that host's sockets, and all other code gets the JDK's real ones.
 *
 * <p>Do not call it. Start the JVM with {@code
 * -Djava.nio.channels.spi.SelectorProvider=io.dueloop.sim.RoutingProvider} and {@code --add-exports
 * java.base/sun.nio.ch=ALL-UNNAMED}. With {@code dueloop-agent} it is not needed. Any thread may
 * then open channels, which never suspends.
 */
public final class RoutingProvider extends SelectorProvider {
  private final SelectorProvider real;

  /**
   * For the JDK, which calls it once.
   *
   * @throws IllegalStateException if the JVM lacks the {@code --add-exports} flag
   */
  public RoutingProvider() {
    try {
      real =
          (SelectorProvider)
              Class.forName("sun.nio.ch.DefaultSelectorProvider").getMethod("get").invoke(null);
    } catch (ReflectiveOperationException hidden) {
      throw new IllegalStateException(
          "RoutingProvider cannot reach the JDK's real sockets. Start the JVM with "
              + Pollers.exportFlag()
              + " as well.",
          hidden);
    }
  }

  private static @Nullable World callersWorld() {
    Engine loop = CurrentLoop.get();
    return loop == null ? null : loop.world;
  }

  private SelectorProvider route() {
    World world = callersWorld();
    return world == null ? real : world.provider();
  }

  @Override
  public AbstractSelector openSelector() throws IOException {
    SelectorProvider booting = Pollers.bootingSockets();
    if (booting != null) {
      return booting.openSelector();
    }
    if (callersWorld() != null && !Agent.isInstalled()) {
      throw World.refusal(
          "A second selector, which needs a thread of its own,",
          "Give the library the host's loop, such as Netty.eventLoop(EventLoop.current()).");
    }
    return real.openSelector();
  }

  @Override
  public SocketChannel openSocketChannel() throws IOException {
    return route().openSocketChannel();
  }

  @Override
  public SocketChannel openSocketChannel(ProtocolFamily family) throws IOException {
    return route().openSocketChannel(family);
  }

  @Override
  public ServerSocketChannel openServerSocketChannel() throws IOException {
    return route().openServerSocketChannel();
  }

  @Override
  public ServerSocketChannel openServerSocketChannel(ProtocolFamily family) throws IOException {
    return route().openServerSocketChannel(family);
  }

  @Override
  public DatagramChannel openDatagramChannel() throws IOException {
    return route().openDatagramChannel();
  }

  @Override
  public DatagramChannel openDatagramChannel(ProtocolFamily family) throws IOException {
    return route().openDatagramChannel(family);
  }

  @Override
  public Pipe openPipe() throws IOException {
    return route().openPipe();
  }

  @Override
  public @Nullable Channel inheritedChannel() throws IOException {
    return route().inheritedChannel();
  }
}
