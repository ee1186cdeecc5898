package io.dueloop.examples.cache;

import io.dueloop.EventLoop;
import io.dueloop.TimerHandle;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the cache. Each holds a string or a list that is not empty, and each expiry is one
 * timer of the loop. Nothing here suspends, so every method is atomic.
 */
final class CacheStore {
  /** A client that waits for an item. */
  interface Waiter {
    /** Returns whether it took the item. Either way, it is offered no more from that key. */
    boolean offer(String key, String item);
  }

  private record Items(Deque<String> queue) {}

  private final EventLoop loop;
  private final Map<String, Object> values = new HashMap<>();
  private final Map<String, TimerHandle> expiries = new HashMap<>();
  private final Map<String, Set<Waiter>> waiters = new HashMap<>();

  CacheStore(EventLoop loop) {
    this.loop = loop;
  }

  int size() {
    return values.size();
  }

  @Nullable String get(String key) {
    return find(key, String.class);
  }

  /** Replaces whatever the key held, and its expiry. */
  void set(String key, String value) {
    update(key, value);
    persist(key);
  }

  /** Keeps the key's expiry. */
  void update(String key, String value) {
    values.put(key, value);
  }

  boolean delete(String key) {
    persist(key);
    return values.remove(key) != null;
  }

  /** Returns false if there is no such key. */
  boolean expire(String key, Duration life) {
    TimerHandle timer = expiries.get(key);
    if (timer != null) {
      timer.rescheduleAfter(life);
    } else if (values.containsKey(key)) {
      expiries.put(key, loop.callLater(life, () -> delete(key)));
    }
    return values.containsKey(key);
  }

  private void persist(String key) {
    TimerHandle timer = expiries.remove(key);
    if (timer != null) {
      timer.cancel();
    }
  }

  /** Returns -1 for a key that does not expire, and -2 if there is no such key. */
  long secondsToLive(String key) {
    TimerHandle timer = expiries.get(key);
    if (timer == null) {
      return values.containsKey(key) ? -1 : -2;
    }
    return Math.max(0, Math.round((timer.when() - loop.time()) / 1e9));
  }

  /** Appends, and serves the waiters in order. Returns the length before they took any. */
  int push(String key, List<String> added) {
    Items items = find(key, Items.class);
    if (items == null) {
      items = new Items(new ArrayDeque<>());
      values.put(key, items);
    }
    Deque<String> queue = items.queue();
    queue.addAll(added);
    int length = queue.size();
    Iterator<Waiter> line = waiters.getOrDefault(key, Set.of()).iterator();
    while (line.hasNext() && !queue.isEmpty()) {
      if (line.next().offer(key, queue.getFirst())) {
        pop(key);
      }
      line.remove();
    }
    return length;
  }

  @Nullable String pop(String key) {
    Items items = find(key, Items.class);
    if (items == null) {
      return null;
    }
    if (items.queue().size() == 1) {
      delete(key);
    }
    return items.queue().removeFirst();
  }

  void addWaiter(List<String> keys, Waiter waiter) {
    for (String key : keys) {
      waiters.computeIfAbsent(key, unused -> new LinkedHashSet<>()).add(waiter);
    }
  }

  void removeWaiter(List<String> keys, Waiter waiter) {
    for (String key : keys) {
      Set<Waiter> line = waiters.get(key);
      if (line != null) {
        line.remove(waiter);
        if (line.isEmpty()) {
          waiters.remove(key);
        }
      }
    }
  }

  private <T> @Nullable T find(String key, Class<T> type) {
    Object value = values.get(key);
    if (value != null && !type.isInstance(value)) {
      throw new Refusal("WRONGTYPE Operation against a key holding the wrong kind of value");
    }
    return type.cast(value);
  }
}
