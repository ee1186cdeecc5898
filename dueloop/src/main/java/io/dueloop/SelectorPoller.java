package io.dueloop;

import io.dueloop.internal.util.Nanos;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/** The default poller, on {@code java.nio}. */
final class SelectorPoller implements Poller {
  private static final Consumer<SelectionKey> DISPATCH = SelectorPoller::dispatch;

  private final Selector selector;

  SelectorPoller() {
    try {
      selector = Selector.open();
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
    if (channel.keyFor(selector) != null) {
      releaseClosed(); // A cancelled key stays in the way until a selection.
    }
    return new Key(channel.register(selector, ops, onReady));
  }

  /** Readiness is level-triggered, so the events that this drops come again. */
  @Override
  public void releaseClosed() throws IOException {
    selector.selectNow(key -> {});
  }

  @Override
  public int channels() {
    return selector.keys().size();
  }

  @Override
  public boolean poll(long timeoutNanos) throws IOException {
    long millis = Math.min(timeoutNanos / Nanos.MILLI, Integer.MAX_VALUE);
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

  private record Key(SelectionKey key) implements Registration {
    @Override
    public void interest(int ops) {
      try {
        key.interestOps(ops);
      } catch (CancelledKeyException closed) {
        // A closed channel has no interests left.
      }
    }

    @Override
    public void cancel() {
      key.cancel();
    }
  }
}
