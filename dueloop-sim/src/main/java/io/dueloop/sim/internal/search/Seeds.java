package io.dueloop.sim.internal.search;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The seeds of one search: {@code count} in a row from {@code first}, of which this JVM takes the
 * {@code shard}-th of every {@code shards}.
 *
 * @param nanos the real time after which no further seed begins
 */
public record Seeds(long first, int count, int shard, int shards, long nanos) {
  private static final Pattern SHARD = Pattern.compile("(\\d{1,9})\\s*/\\s*(\\d{1,9})");

  /** What the code asks for, unless a system property overrides it. */
  public static Seeds choose(long first, int count) {
    Require.atLeast(1, count, "seeds");
    long nanos = SECONDS.toNanos(positive("dueloop.sim.seconds", Nanos.NEVER));
    long chosenCount =
        number("dueloop.sim.seeds", nanos == Nanos.NEVER ? count : Integer.MAX_VALUE);
    if (chosenCount < 1 || chosenCount > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "dueloop.sim.seeds is " + chosenCount + ". Pass from 1 to " + Integer.MAX_VALUE + ".");
    }
    String text = property("dueloop.sim.shard", "1/1");
    Matcher parts = SHARD.matcher(text);
    int shard = parts.matches() ? Integer.parseInt(parts.group(1)) : 0;
    if (shard < 1 || shard > Integer.parseInt(parts.group(2))) {
      throw new IllegalArgumentException(
          "dueloop.sim.shard is '"
              + text
              + "'. Pass such as 2/8, for the second of eight, counting from 1.");
    }
    return new Seeds(
        number("dueloop.sim.seed", first),
        (int) chosenCount,
        shard,
        Integer.parseInt(parts.group(2)),
        nanos);
  }

  /**
   * A blank value counts as none, since that is what a CI system passes for a variable that is not
   * set.
   */
  private static String property(String name, String otherwise) {
    String text = System.getProperty(name, "").strip();
    return text.isEmpty() ? otherwise : text;
  }

  static long positive(String name, long otherwise) {
    long value = number(name, otherwise);
    if (value < 1) {
      throw new IllegalArgumentException(name + " is " + value + ". Pass 1 or more.");
    }
    return value;
  }

  private static long number(String name, long otherwise) {
    String text = property(name, Long.toString(otherwise));
    try {
      return Long.parseLong(text.replace("_", ""));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(name + " is '" + text + "'. Pass a whole number.", e);
    }
  }

  /** How many this JVM takes. */
  int size() {
    return (int) (((long) count - shard + shards) / shards);
  }

  boolean isTimed() {
    return nanos != Nanos.NEVER;
  }

  long get(int index) {
    return firstAfter(index) + shard - 1;
  }

  /** The {@code first} of a search that goes on where this one is after so many seeds. */
  long firstAfter(int tried) {
    return first + (long) tried * shards;
  }
}
