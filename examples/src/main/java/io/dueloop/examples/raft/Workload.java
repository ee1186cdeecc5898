package io.dueloop.examples.raft;

import static java.time.Duration.ofMillis;
import static java.util.Objects.requireNonNull;

import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Clients, and what they may be told. All writers increment one counter, and each also sets a key
 * of its own to rising numbers. So a value is right if it is no less than all that was acknowledged
 * before the request began, and no more than all that has been sent.
 */
final class Workload {
  private static final String COUNTER = "counter";

  /** The bounds on one key's value. */
  private static final class Bounds {
    long acknowledged;
    long sent;
  }

  private final Simulation sim;
  private final List<InetSocketAddress> servers;
  private final Duration length;
  private final Map<String, Bounds> keys = new LinkedHashMap<>();
  private final Set<Long> counts = new HashSet<>();

  Workload(Simulation sim, List<InetSocketAddress> servers, Duration length) {
    this.sim = sim;
    this.servers = servers;
    this.length = length;
    keys.put(COUNTER, new Bounds());
  }

  /** Writes until the time is over, and then finishes the write that it has begun. */
  void write(SimHost host) {
    Random random = host.random();
    Bounds own = new Bounds();
    keys.put(host.name(), own);
    try (RaftClient client = new RaftClient(servers, host.name())) {
      while (sim.now().compareTo(length) < 0) {
        if (random.nextBoolean()) {
          increment(client);
        } else {
          // Long enough that a record often lies in two sectors of the disk.
          String padding = "x".repeat(random.nextInt(700));
          String reply = client.write("set " + host.name() + " " + ++own.sent + " " + padding);
          if (!reply.equals("ok")) {
            throw new AssertionError("A set got '" + reply + "'");
          }
          own.acknowledged = own.sent;
        }
        Async.sleep(ofMillis(random.nextInt(150)));
      }
    }
  }

  /** Asks one server only, so that it goes on asking a leader that others have left. */
  void read(SimHost host, InetSocketAddress server) {
    Random random = host.random();
    try (RaftClient client = new RaftClient(List.of(server), host.name())) {
      while (sim.now().compareTo(length) < 0) {
        String key = List.copyOf(keys.keySet()).get(random.nextInt(keys.size()));
        long least = bounds(key).acknowledged;
        String reply = client.askOnce("get " + key);
        if (reply != null) {
          checkRead(key, least, reply);
        }
        Async.sleep(ofMillis(random.nextInt(200)));
      }
    }
  }

  /** Writes once more, and reads every key. */
  void finish(SimHost host) {
    try (RaftClient client = new RaftClient(servers, host.name())) {
      increment(client);
      for (String key : keys.keySet()) {
        long least = bounds(key).acknowledged;
        checkRead(key, least, client.ask("get " + key));
      }
    }
  }

  private void increment(RaftClient client) {
    Bounds counter = bounds(COUNTER);
    long least = counter.acknowledged + 1;
    counter.sent++;
    long count = number(client.write("incr " + COUNTER));
    if (count < least || !counts.add(count)) {
      throw new AssertionError("An acknowledged write was lost: " + count + " came again");
    }
    checkSent(COUNTER, count);
  }

  private void checkRead(String key, long least, String reply) {
    long value = number(reply);
    if (value < least) {
      throw new AssertionError("A read was stale: " + key + " is " + value + " after " + least);
    }
    checkSent(key, value);
  }

  /** Also, what one client has seen, all must see from now on. */
  private void checkSent(String key, long value) {
    Bounds bounds = bounds(key);
    if (value > bounds.sent) {
      throw new AssertionError(
          "A write was applied twice: "
              + key
              + " is "
              + value
              + " after "
              + bounds.sent
              + " writes");
    }
    bounds.acknowledged = Math.max(bounds.acknowledged, value);
  }

  private Bounds bounds(String key) {
    return requireNonNull(keys.get(key));
  }

  private static long number(String reply) {
    return reply.equals("none") ? 0 : Long.parseLong(reply.split(" ", 3)[1]);
  }
}
