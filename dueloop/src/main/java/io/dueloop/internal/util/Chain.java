package io.dueloop.internal.util;

import org.jspecify.annotations.Nullable;

/**
 * A doubly linked list whose elements are their own links. Every operation takes constant time and
 * allocates nothing. It is not thread-safe.
 */
public final class Chain<E extends Chain.Link<E>> {
  /** An element, which only ever belongs to one chain. */
  public abstract static class Link<E> {
    @Nullable E previous;
    @Nullable E next;
  }

  private @Nullable E first;
  private @Nullable E last;

  public boolean isEmpty() {
    return first == null;
  }

  /** Does nothing if the element is in the chain. */
  public void addFirst(E element) {
    insert(null, element, first);
  }

  /** Does nothing if the element is in the chain. */
  public void addLast(E element) {
    insert(last, element, null);
  }

  public @Nullable E pollFirst() {
    E element = first;
    if (element != null) {
      remove(element);
    }
    return element;
  }

  /** Does nothing unless the element is in the chain. */
  public void remove(E element) {
    if (contains(element)) {
      join(element.previous, element.next);
      element.previous = null;
      element.next = null;
    }
  }

  private boolean contains(E element) {
    return element.previous != null || element == first;
  }

  private void insert(@Nullable E before, E element, @Nullable E after) {
    if (!contains(element)) {
      join(before, element);
      join(element, after);
    }
  }

  private void join(@Nullable E before, @Nullable E after) {
    if (before == null) {
      first = after;
    } else {
      before.next = after;
    }
    if (after == null) {
      last = before;
    } else {
      after.previous = before;
    }
  }
}
