package io.dueloop.sim.internal.net;

import io.dueloop.internal.loop.World;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.AbstractSelectableChannel;
import java.nio.channels.spi.AbstractSelectionKey;
import java.nio.channels.spi.AbstractSelector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A selector that never waits, since time passes only between a host's iterations. It keeps a list
 * of the keys that may be ready, so idle channels cost nothing, and reports them in an order from
 * the seed.
 */
final class SimSelector extends AbstractSelector {
  private final SocketStack stack;
  private final Set<SelectionKey> keys = new LinkedHashSet<>();
  private final Set<SelectionKey> keysView = Collections.unmodifiableSet(keys);
  private final Set<SelectionKey> selected = new LinkedHashSet<>();
  private final List<Key> candidates = new ArrayList<>();

  SimSelector(SocketStack stack) {
    super(stack);
    this.stack = stack;
  }

  @Override
  protected SelectionKey register(AbstractSelectableChannel channel, int ops, Object attachment) {
    if (channel.provider() != stack) {
      throw World.refusal(
          "A real channel, or one of another host,",
          "Open it on this host, through Net or UdpSocket.");
    }
    Key key = new Key(channel);
    key.attach(attachment);
    keys.add(key);
    key.watched.state().watchers.keys.add(key);
    return key.interestOps(ops);
  }

  /** A cancelled key counts too: its channel may be waiting for a selection, to register again. */
  boolean needsPoll() {
    return hasReadyKey() || !cancelledKeys().isEmpty();
  }

  private boolean hasReadyKey() {
    int kept = 0;
    for (int i = 0; i < candidates.size(); i++) {
      Key key = candidates.get(i);
      key.isCandidate = key.isReady();
      if (key.isCandidate) {
        candidates.set(kept++, key);
      }
    }
    while (candidates.size() > kept) {
      candidates.remove(candidates.size() - 1);
    }
    return kept > 0;
  }

  @Override
  public int selectNow(Consumer<SelectionKey> action) {
    if (!isOpen()) {
      throw new ClosedSelectorException();
    }
    if (!cancelledKeys().isEmpty()) {
      cancelledKeys().forEach(this::forget);
      cancelledKeys().clear();
    }
    if (!hasReadyKey()) {
      return 0;
    }
    stack.readyOrder.shuffle(candidates);
    int count = candidates.size();
    for (int i = 0; i < count; i++) {
      Key key = candidates.get(i);
      key.ready = key.watched.readyOps() & key.interest;
      action.accept(key);
    }
    return count;
  }

  private void forget(SelectionKey cancelled) {
    Key key = (Key) cancelled;
    keys.remove(key);
    selected.remove(key);
    key.watched.state().watchers.keys.remove(key);
    deregister(key);
  }

  @Override
  public int select(Consumer<SelectionKey> action, long timeout) {
    return selectNow(action);
  }

  @Override
  public int selectNow() {
    return selectNow(selected::add);
  }

  @Override
  public int select(long timeout) {
    return selectNow();
  }

  @Override
  public int select() {
    return selectNow();
  }

  @Override
  public Set<SelectionKey> keys() {
    return keysView;
  }

  @Override
  public Set<SelectionKey> selectedKeys() {
    return selected;
  }

  @Override
  public Selector wakeup() {
    return this;
  }

  @Override
  protected void implCloseSelector() {
    List.copyOf(keys).forEach(this::forget);
    stack.selectors.remove(this);
  }

  final class Key extends AbstractSelectionKey {
    private final SelectableChannel channel;
    private final SimChannel watched;
    private int interest;
    private int ready;
    private boolean isCandidate;

    Key(SelectableChannel channel) {
      this.channel = channel;
      this.watched = (SimChannel) channel;
    }

    private boolean isReady() {
      return isValid() && (watched.readyOps() & interest) != 0;
    }

    /** Wakes the host if the channel is ready. */
    void look() {
      if (isReady()) {
        if (!isCandidate) {
          isCandidate = true;
          candidates.add(this);
        }
        stack.wake.run();
      }
    }

    @Override
    public SelectableChannel channel() {
      return channel;
    }

    @Override
    public Selector selector() {
      return SimSelector.this;
    }

    @Override
    public int interestOps() {
      return interest;
    }

    @Override
    public SelectionKey interestOps(int ops) {
      if (!isValid()) {
        throw new CancelledKeyException();
      }
      interest = ops;
      look();
      return this;
    }

    @Override
    public int readyOps() {
      return ready;
    }
  }
}
