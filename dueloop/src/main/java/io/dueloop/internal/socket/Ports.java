package io.dueloop.internal.socket;

import io.dueloop.EventLoop;
import io.dueloop.LoopStats;
import io.dueloop.internal.loop.Engine;
import java.io.IOException;
import java.net.BindException;
import java.net.SocketAddress;
import java.nio.channels.SelectableChannel;

/**
 * Binds and frees the ports of one loop's listeners and UDP sockets.
 *
 * <p>A closed channel keeps its port until the next selection, and a selection visits every channel
 * that is ready. So the first few closes of an iteration each get a selection at once, and further
 * ones share theirs. A bind that finds its port taken never fails for the lack of one.
 */
public final class Ports {
  private static final int FREED_AT_ONCE = 16;

  /** The most channels that a shared selection visits for each one that it frees. */
  private static final int VISITS = 16;

  private final EventLoop loop;
  private final Engine engine;
  private long iteration;
  private int closedInIteration;
  private int notFreed;

  private Ports(EventLoop loop) {
    this.loop = loop;
    this.engine = Engine.of(loop);
  }

  public static Ports of(EventLoop loop) {
    return Engine.of(loop).shared(Ports.class, () -> new Ports(loop));
  }

  /** Runs {@code bind}, and names the address if that fails, which the JDK does not. */
  public void bind(SocketAddress at, Sockets.Setup bind) throws IOException {
    try {
      bind.run();
    } catch (BindException taken) {
      if (notFreed > 0) {
        free();
        bind(at, bind);
        return;
      }
      BindException named =
          new BindException(
              "Cannot bind to "
                  + at
                  + ": "
                  + taken.getMessage()
                  + ". Choose another address, or stop what is using it.");
      named.initCause(taken);
      throw named;
    }
  }

  /** Closes a channel whose reader and writer have been cancelled. */
  public void close(SelectableChannel channel) {
    Sockets.close(channel);
    if (!channel.isRegistered()) {
      return;
    }
    LoopStats stats = loop.stats();
    if (iteration != stats.iterations()) {
      iteration = stats.iterations();
      closedInIteration = 0;
    }
    notFreed++;
    if (++closedInIteration <= FREED_AT_ONCE || notFreed >= stats.channels() / VISITS) {
      free();
    }
  }

  private void free() {
    notFreed = 0;
    engine.releaseClosedChannels();
  }
}
