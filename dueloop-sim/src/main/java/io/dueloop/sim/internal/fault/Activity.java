package io.dueloop.sim.internal.fault;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** When the hosts of one run did what, so that a fault can be put in the same place in another. */
public final class Activity {
  private static final int MOST_NOTES = 10_000;
  private static final int MOST_ITERATIONS = 1 << 17;

  /**
   * A host's iterations in a span of time.
   *
   * @param last when the last of them was, if there is one
   */
  public record Iterations(String host, int count, long last) {}

  private static final class Times {
    long[] all = new long[16];
    int size;

    int countBefore(long time) {
      int low = 0;
      for (int high = size; low < high; ) {
        int middle = (low + high) >>> 1;
        if (all[middle] < time) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low;
    }
  }

  private final List<Note> notes = new ArrayList<>();
  private final Map<String, Times> iterations = new HashMap<>();

  public void noted(Note note) {
    if (notes.size() < MOST_NOTES) {
      notes.add(note);
    }
  }

  public void iterated(String host, long time) {
    Times times = iterations.computeIfAbsent(host, absent -> new Times());
    if (times.size < MOST_ITERATIONS) {
      if (times.size == times.all.length) {
        times.all = Arrays.copyOf(times.all, 2 * times.size);
      }
      times.all[times.size++] = time;
    }
  }

  /** Oldest first. */
  public List<Note> notes() {
    return notes;
  }

  /** From one time up to, and not including, another. */
  public Iterations iterations(String host, long from, long until) {
    Times times = iterations.getOrDefault(host, new Times());
    int end = times.countBefore(until);
    return new Iterations(host, end - times.countBefore(from), end == 0 ? 0 : times.all[end - 1]);
  }
}
