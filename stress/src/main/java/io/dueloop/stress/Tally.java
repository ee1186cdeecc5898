package io.dueloop.stress;

import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** What was done, and what went wrong. Any thread may add to it. */
final class Tally {
  private final Map<String, Long> counts = new TreeMap<>();
  private int failures;

  synchronized void count(String what, long amount) {
    counts.merge(what, amount, Long::sum);
  }

  void check(boolean holds, String otherwise) {
    if (!holds) {
      fail(otherwise, new AssertionError(otherwise));
    }
  }

  synchronized void fail(String what, Throwable error) {
    failures++;
    System.err.println("FAILED: " + what);
    error.printStackTrace();
  }

  synchronized boolean isClean() {
    return failures == 0;
  }

  @Override
  public synchronized String toString() {
    StringJoiner lines = new StringJoiner("\n");
    counts.forEach((what, count) -> lines.add(String.format(Locale.ROOT, "%,15d %s", count, what)));
    return lines.add(failures + " failures").toString();
  }
}
