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
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A loop's selector. It never waits, since time passes only between a host's iterations. It keeps a
 * list of the keys that may be ready, so idle channels cost nothing, and reports them in an order
 * from the seed.
 */
class SimSelector extends AbstractSelector {
  /** Wakes whoever polls it. */
  final Runnable wake;

  private final SocketStack stack;
  private final Set<SelectionKey> keys = new LinkedHashSet<>();
  private final Set<SelectionKey> keysView = Collections.unmodifiableSet(keys);
  private final Set<SelectionKey> selected = new LinkedHashSet<>();
  private final List<Key> candidates = new ArrayList<>();
  private long registrations;

  SimSelector(SocketStack stack, Runnable wake) {
    super(stack);
    this.stack = stack;
    this.wake = wake;
  }

  @Override
  protected SelectionKey register(AbstractSelectableChannel channel, int ops, Object attachment) {
    checkOpen();
    if (channel.provider() != stack) {
      throw World.refusal(
          "A real channel, or one of another host,",
          "Open it on this host, through Net or UdpSocket.");
    }
    Key key = new Key(channel);
    key.attach(attachment);
    keys.add(key);
    key.watched.watchers().keys.add(key);
    return key.interestOps(ops);
  }

  /** A cancelled key counts too: its channel may be waiting for a selection, to register again. */
  boolean needsPoll() {
    return hasReadyKey() || !cancelledKeys().isEmpty();
  }

  /** Has its selections heed the key's interest. */
  void interestChanged(Key key) {
    key.heeded = key.interest;
    key.look();
  }

  final boolean hasReadyKey() {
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

  final void checkOpen() {
    if (!isOpen()) {
      throw new ClosedSelectorException();
    }
  }

  @Override
  public int selectNow(Consumer<SelectionKey> action) {
    return selectEach(
        (key, ops) -> {
          key.ready = ops;
          action.accept(key);
          return true;
        });
  }

  /** Hears of a ready key, and returns whether that counts as news. */
  private interface Selection {
    boolean take(Key key, int ops);
  }

  private int selectEach(Selection selection) {
    checkOpen();
    forgetCancelled();
    if (!hasReadyKey()) {
      return 0;
    }
    stack.readyOrder.shuffle(candidates);
    int updated = 0;
    for (int i = 0, count = candidates.size(); i < count; i++) {
      Key key = candidates.get(i);
      int ops = key.watched.readyOps() & key.interest & key.heeded;
      if (key.isValid() && ops != 0 && selection.take(key, ops)) {
        updated++;
      }
    }
    forgetCancelled();
    return updated;
  }

  /**
   * A key that was left in the selected set keeps the operations that it had, unless it has hung
   * up.
   */
  private boolean addToSelected(Key key, int ops) {
    int before = selected.add(key) ? 0 : key.ready;
    key.ready = key.watched.readyOps() == Selectable.ALL_OPS ? ops : before | ops;
    return (ops & ~before) != 0;
  }

  final void forgetCancelled() {
    if (!cancelledKeys().isEmpty()) {
      // The JDK's set has no order of its own, and forgetting a key may close a socket.
      List<Key> cancelled = new ArrayList<>();
      cancelledKeys().forEach(key -> cancelled.add((Key) key));
      cancelledKeys().clear();
      cancelled.sort(Comparator.comparingLong(key -> key.number));
      cancelled.forEach(this::forget);
    }
  }

  private void forget(SelectionKey cancelled) {
    Key key = (Key) cancelled;
    keys.remove(key);
    selected.remove(key);
    key.watched.watchers().remove(key);
    deregister(key);
  }

  @Override
  public int select(Consumer<SelectionKey> action, long timeout) {
    return selectNow(action);
  }

  @Override
  public int selectNow() {
    return selectEach(this::addToSelected);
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
    checkOpen();
    return keysView;
  }

  @Override
  public Set<SelectionKey> selectedKeys() {
    checkOpen();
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
    private final Selectable watched;
    private final long number = registrations++;
    private int interest;
    private int heeded;
    private int ready;
    private boolean isCandidate;

    Key(SelectableChannel channel) {
      this.channel = channel;
      this.watched = (Selectable) channel;
    }

    private boolean isReady() {
      return isValid() && (watched.readyOps() & interest & heeded) != 0;
    }

    /** Wakes its selector if the channel is ready. */
    void look() {
      if (isReady()) {
        if (!isCandidate) {
          isCandidate = true;
          candidates.add(this);
        }
        wake.run();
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
      checkValid();
      return interest;
    }

    private void checkValid() {
      if (!isValid()) {
        throw new CancelledKeyException();
      }
    }

    @Override
    public SelectionKey interestOps(int ops) {
      checkValid();
      if ((ops & ~channel.validOps()) != 0) {
        throw new IllegalArgumentException("The channel does not have the operations " + ops + ".");
      }
      interest = ops;
      interestChanged(this);
      return this;
    }

    @Override
    public int readyOps() {
      checkValid();
      return ready;
    }

    /** With the agent all identity hashes are equal, which would make a set of keys slow. */
    @Override
    public int hashCode() {
      return Long.hashCode(number);
    }

    @Override
    public boolean equals(Object other) {
      return this == other;
    }
  }
}
