package io.dueloop.examples.queue;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * A broker's state. A job is named {@code PRODUCER/NUMBER}, and a producer puts the next only once
 * the last is acknowledged, so a finished job needs no memory. Any loop may call it.
 *
 * <p>The requests are {@code put JOB}, {@code claim JOB}, {@code finish JOB TOKEN} and {@code
 * status JOB}. One whose reply starts with "ok" changes the state, and is its own record.
 */
final class Jobs {
  static final Duration LEASE = Duration.ofMillis(400);

  /** Each claim has a higher token, which fences off the worker that had the job before. */
  private record Lease(int token, long end) {}

  private final Map<String, Lease> open = new LinkedHashMap<>();
  private final Map<String, Integer> lastOfProducer = new HashMap<>();
  private final LongSupplier nanos;

  Jobs(LongSupplier nanos) {
    this.nanos = nanos;
  }

  static String producerOf(String job) {
    return job.substring(0, job.indexOf('/'));
  }

  private static int numberOf(String job) {
    return Integer.parseInt(job.substring(job.indexOf('/') + 1));
  }

  /** A job that is worth a claim, or "none". */
  synchronized String peek() {
    return open.keySet().stream().filter(this::isFree).findFirst().orElse("none");
  }

  /** The reply to a request. It changes nothing. */
  synchronized String decide(String[] words) {
    String job = words[1];
    int last = lastOfProducer.getOrDefault(producerOf(job), 0);
    if (words[0].equals("put")) {
      return numberOf(job) <= last ? "known" : "ok";
    }
    Lease lease = open.get(job);
    if (lease == null) {
      return numberOf(job) > last ? "missing" : "done";
    }
    return switch (words[0]) {
      case "claim" -> isFree(job) ? "ok " + (lease.token() + 1) : Remote.REFUSED;
      case "finish" -> Integer.parseInt(words[2]) == lease.token() ? "ok" : "fenced";
      default -> "open " + lease.token();
    };
  }

  /** A lease that is read back from the journal begins afresh, since hosts share no clock. */
  synchronized void apply(String[] words) {
    switch (words[0]) {
      case "put" -> {
        open.put(words[1], new Lease(0, Long.MIN_VALUE));
        lastOfProducer.merge(producerOf(words[1]), numberOf(words[1]), Math::max);
      }
      case "claim" -> {
        long end = nanos.getAsLong() + LEASE.toNanos();
        open.computeIfPresent(words[1], (job, old) -> new Lease(old.token() + 1, end));
      }
      case "finish" -> open.remove(words[1]);
      default -> {} // The start of an epoch.
    }
  }

  private boolean isFree(String job) {
    return open.get(job).end() <= nanos.getAsLong();
  }
}
