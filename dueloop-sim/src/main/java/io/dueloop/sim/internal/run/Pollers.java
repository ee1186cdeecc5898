package io.dueloop.sim.internal.run;

import io.dueloop.internal.loop.World;
import io.dueloop.sim.RoutingProvider;
import io.dueloop.sim.internal.net.LoopSockets;
import java.nio.channels.spi.SelectorProvider;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Puts a host's own poller, such as Netty's, on the simulated network, through {@link
 * RoutingProvider} or the agent.
 */
public final class Pollers {
  private static final ThreadLocal<@Nullable LoopSockets> BOOTING = new ThreadLocal<>();

  private Pollers() {}

  /** The sockets of the host whose poller this thread is making, before its loop exists. */
  public static @Nullable SelectorProvider bootingSockets() {
    return BOOTING.get();
  }

  /** The JVM flag that lets {@link RoutingProvider} reach the JDK's real sockets. */
  public static String exportFlag() {
    Module own = RoutingProvider.class.getModule();
    return "--add-exports java.base/sun.nio.ch=" + (own.isNamed() ? own.getName() : "ALL-UNNAMED");
  }

  /** Makes a host's own poller, and refuses one that would wait on the real network. */
  static <T> T open(LoopSockets sockets, Supplier<T> factory, Function<T, AutoCloseable> closer) {
    if (!Agent.isInstalled() && !(SelectorProvider.provider() instanceof RoutingProvider)) {
      throw new IllegalStateException(
          "A simulated host has a poller of its own, such as Netty's, which would open real sockets."
              + " Start the JVM with -Djava.nio.channels.spi.SelectorProvider="
              + RoutingProvider.class.getName()
              + " and "
              + exportFlag()
              + ".");
    }
    T poller;
    BOOTING.set(sockets);
    try {
      poller = factory.get();
    } finally {
      BOOTING.remove();
    }
    if (!sockets.hasSelector()) {
      RuntimeException refusal =
          World.refusal(
              "A poller that opens no NIO selector, such as a native transport,",
              "Use Netty.nio().");
      try {
        closer.apply(poller).close();
      } catch (Exception alsoFailed) {
        refusal.addSuppressed(alsoFailed);
      }
      throw refusal;
    }
    return poller;
  }
}
