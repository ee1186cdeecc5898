package io.dueloop.sim.internal.net;

import static java.util.Objects.requireNonNull;

import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A selector in which a simulated thread waits. As with the JDK's, a selection that is under way
 * takes no notice of a new key or interest, so a program that forgets {@code wakeup} hangs here
 * too.
 */
final class ThreadSelector extends SimSelector {
  private final Callers callers;
  private final List<Wait> waits;
  private final List<Key> changedMeanwhile = new ArrayList<>();
  private boolean wokenUp;

  ThreadSelector(SocketStack stack, Callers callers) {
    this(stack, callers, new ArrayList<>(1));
  }

  private ThreadSelector(SocketStack stack, Callers callers, List<Wait> waits) {
    super(stack, () -> waits.forEach(Wait::look));
    this.callers = callers;
    this.waits = waits;
  }

  @Override
  void interestChanged(Key key) {
    if (waits.isEmpty()) {
      super.interestChanged(key);
    } else {
      changedMeanwhile.add(key);
    }
  }

  private void prepare() {
    callers.polled();
    checkOpen();
    changedMeanwhile.forEach(super::interestChanged);
    changedMeanwhile.clear();
    forgetCancelled();
  }

  /** Returns false if the selector was closed meanwhile. */
  private boolean await(long timeoutMillis) {
    if (timeoutMillis < 0) {
      throw new IllegalArgumentException("Negative timeout");
    }
    prepare();
    if (!mayReturn()) {
      new Wait(callers, timeoutMillis).until(this::mayReturn, waits, this, true);
    }
    return isOpen();
  }

  private boolean mayReturn() {
    return wokenUp || !isOpen() || hasReadyKey();
  }

  @Override
  public int select() {
    return select(0);
  }

  @Override
  public int select(long timeout) {
    return await(timeout) ? collect() : 0;
  }

  @Override
  public int select(Consumer<SelectionKey> action, long timeout) {
    requireNonNull(action);
    return await(timeout) ? collect(action) : 0;
  }

  @Override
  public int selectNow() {
    prepare();
    return collect();
  }

  @Override
  public int selectNow(Consumer<SelectionKey> action) {
    requireNonNull(action);
    prepare();
    return collect(action);
  }

  private int collect() {
    wokenUp = false;
    return super.selectNow();
  }

  private int collect(Consumer<SelectionKey> action) {
    wokenUp = false;
    return super.selectNow(
        key -> {
          action.accept(key);
          checkOpen();
        });
  }

  /** As with the JDK's, one thread may go through them while another registers a channel. */
  @Override
  public Set<SelectionKey> keys() {
    Set<SelectionKey> keys = super.keys();
    return new AbstractSet<>() {
      @Override
      public Iterator<SelectionKey> iterator() {
        return List.copyOf(keys).iterator();
      }

      @Override
      public boolean contains(Object key) {
        return keys.contains(key);
      }

      @Override
      public int size() {
        return keys.size();
      }
    };
  }

  @Override
  public Selector wakeup() {
    wokenUp = true;
    wake.run();
    return this;
  }

  @Override
  protected void implCloseSelector() {
    super.implCloseSelector();
    wake.run();
  }
}
