package io.dueloop.netty;

import static java.util.Objects.requireNonNull;

import io.dueloop.Poller;
import io.netty.channel.IoHandler;
import io.netty.channel.IoRegistration;
import io.netty.channel.nio.NioIoOps;
import io.netty.channel.nio.NioSelectableChannelIoHandle;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Dueloop's own channels in Netty's NIO selector. Cancelling one takes effect at the next poll. To
 * register a cancelled one again, Netty would select, which it cannot bear in the middle of a poll.
 */
final class DueloopChannels {
  private final IoHandler handler;
  private final Map<SelectableChannel, Own> known = new HashMap<>();
  private final Set<Own> cancelled = new LinkedHashSet<>();

  DueloopChannels(IoHandler handler) {
    this.handler = handler;
  }

  /** {@code whenNew} hears of a registration that Netty has made. */
  Poller.Registration register(
      SelectableChannel channel, int ops, IntConsumer onReady, Consumer<IoRegistration> whenNew)
      throws Exception {
    if (!handler.isCompatible(Own.class)) {
      throw new UnsupportedOperationException(
          handler.getClass().getSimpleName()
              + " serves only Netty's channels. For Dueloop's sockets too, build the loop with poller(Netty.nio()).");
    }
    Own own = known.get(channel);
    if (own == null) {
      own = new Own(channel, onReady);
      own.registration = handler.register(own);
      known.put(channel, own);
      whenNew.accept(own.registration);
    }
    cancelled.remove(own);
    own.onReady = onReady;
    own.interest(ops);
    return own;
  }

  int count() {
    return known.size();
  }

  void beforePoll() {
    for (Own own : cancelled) {
      known.remove(own.selectableChannel());
      requireNonNull(own.registration).cancel();
    }
    cancelled.clear();
  }

  private final class Own extends NioSelectableChannelIoHandle<SelectableChannel>
      implements Poller.Registration {
    IntConsumer onReady;
    @Nullable IoRegistration registration;

    Own(SelectableChannel channel, IntConsumer onReady) {
      super(channel);
      this.onReady = onReady;
    }

    @Override
    public void interest(int ops) {
      try {
        requireNonNull(registration).submit(NioIoOps.valueOf(ops));
      } catch (CancelledKeyException closed) {
        // A closed channel has no interests left.
      }
    }

    @Override
    public void cancel() {
      cancelled.add(this);
    }

    @Override
    protected void handle(SelectableChannel channel, SelectionKey key) {
      onReady.accept(key.readyOps());
    }

    /** The loop closes its own channels. */
    @Override
    public void close() {}
  }
}
