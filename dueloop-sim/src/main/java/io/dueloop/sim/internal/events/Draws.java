package io.dueloop.sim.internal.events;

import java.util.Collections;
import java.util.List;

/**
 * The random numbers for one purpose, such as the latency of one link. Each is a hash of the seed,
 * that key and a count, so taking a fault out of a run does not shift the draws for anything else.
 *
 * <p>A stored token replays the same events only as long as this arithmetic stays as it is.
 */
public final class Draws {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private long state;

  public Draws(long seed, String... key) {
    state = mix(0, seed);
    for (String part : key) {
      state = mix(state, part.hashCode());
    }
  }

  /** Gives the numbers that the draws with this {@link #state} had still to give. */
  public static Draws resuming(long state) {
    Draws draws = new Draws(0);
    draws.state = state;
    return draws;
  }

  public long state() {
    return state;
  }

  /** Adds a value to a hash, with the finalizer of SplitMix64. */
  public static long mix(long hash, long value) {
    long bits = (hash ^ value) + GOLDEN_RATIO;
    bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
    bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
    return bits ^ (bits >>> 31);
  }

  public long next() {
    state += GOLDEN_RATIO;
    return mix(state, 0);
  }

  /** From zero up to, and not including, a positive bound. */
  public long below(long bound) {
    return Math.multiplyHigh(next() >>> 1, bound << 1);
  }

  /** Both ends are included. */
  public long between(long least, long most) {
    return least + below(most - least + 1);
  }

  /**
   * As {@link #between}, but each doubling is as likely as any other. {@code least} is positive.
   */
  public long spread(long least, long most) {
    long low = least << below(Long.SIZE - Long.numberOfLeadingZeros(most / least));
    return between(low, Math.min(2 * low - 1, most));
  }

  public boolean oneIn(int chances) {
    return below(chances) == 0;
  }

  public <T> T pick(List<T> choices) {
    return choices.get((int) below(choices.size()));
  }

  public void shuffle(List<?> items) {
    for (int i = items.size() - 1; i > 0; i--) {
      Collections.swap(items, i, (int) below(i + 1));
    }
  }
}
