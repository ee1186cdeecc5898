package io.dueloop.internal.loop;

import io.dueloop.Poller;
import io.dueloop.internal.util.Nanos;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.SelectorProvider;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The default poller, on {@code java.nio}.
 *
 * <p>A cancelled key keeps its channel from registering again until a selection, which visits every
 * channel that is ready. So such a channel waits for the next poll, where one selection serves all.
 * The cancelling itself cannot wait, since the channel's owner may want to make it blocking.
 */
final class SelectorPoller implements Poller {
  private static final Consumer<SelectionKey> DISPATCH = SelectorPoller::dispatch;

  private final Selector selector;
  private final Set<Key> postponed = new LinkedHashSet<>();

  SelectorPoller(SelectorProvider provider) {
    try {
      selector = provider.openSelector();
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Could not open a selector for the loop. If file descriptors ran out, close the loops"
              + " that are done, or raise the limit (ulimit -n).",
          e);
    }
  }

  @Override
  public Registration register(SelectableChannel channel, int ops, IntConsumer onReady)
      throws IOException {
    Key key = new Key(channel, ops, onReady);
    if (channel.isOpen() && channel.keyFor(selector) != null) {
      postponed.add(key);
    } else {
      key.register();
    }
    return key;
  }

  private void registerPostponed() throws IOException {
    releaseClosed();
    for (Key key : postponed) {
      try {
        key.register();
      } catch (ClosedChannelException | IllegalBlockingModeException takenAway) {
        // Its owner has closed it or made it blocking meanwhile, so it is never ready.
      }
    }
    postponed.clear();
  }

  /** Readiness is level-triggered, so the events that this drops come again. */
  @Override
  public void releaseClosed() throws IOException {
    selector.selectNow(key -> {});
  }

  @Override
  public int channels() {
    return selector.keys().size() + postponed.size();
  }

  @Override
  public boolean poll(long timeoutNanos) throws IOException {
    long millis = Math.min(timeoutNanos / Nanos.MILLI, Integer.MAX_VALUE);
    if (!postponed.isEmpty()) {
      registerPostponed();
      millis = 0; // That selection may have used up a wake-up.
    }
    return (millis == 0 ? selector.selectNow(DISPATCH) : selector.select(DISPATCH, millis)) > 0;
  }

  private static void dispatch(SelectionKey key) {
    try {
      ((IntConsumer) key.attachment()).accept(key.readyOps());
    } catch (CancelledKeyException closedMeanwhile) {
      // Another thread closed the channel, so there is nothing to report.
    }
  }

  @Override
  public void wakeUp() {
    selector.wakeup();
  }

  @Override
  public void close() throws IOException {
    selector.close();
  }

  private final class Key implements Registration {
    private final SelectableChannel channel;
    private final IntConsumer onReady;
    private int ops;

    /** Null while it is postponed. */
    private @Nullable SelectionKey key;

    Key(SelectableChannel channel, int ops, IntConsumer onReady) {
      this.channel = channel;
      this.ops = ops;
      this.onReady = onReady;
    }

    void register() throws ClosedChannelException {
      key = channel.register(selector, ops, onReady);
    }

    @Override
    public void interest(int ops) {
      this.ops = ops;
      try {
        if (key != null) {
          key.interestOps(ops);
        }
      } catch (CancelledKeyException closed) {
        // A closed channel has no interests left.
      }
    }

    @Override
    public void cancel() {
      if (key != null) {
        key.cancel();
      } else {
        postponed.remove(this);
      }
    }
  }
}
