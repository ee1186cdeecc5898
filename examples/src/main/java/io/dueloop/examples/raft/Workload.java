package io.dueloop.examples.raft;

import static java.time.Duration.ofMillis;

import io.dueloop.sim.History;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;

/**
 * Clients, and the history of what they were told. All writers increment one counter, and each also
 * sets a key of its own to rising numbers.
 */
final class Workload {
  private static final String COUNTER = "counter";
  private static final Pattern PADDING = Pattern.compile(" x*$");

  /** Only a {@code set} has a value. */
  private record Request(String verb, String key, long value) {
    @Override
    public String toString() {
      return verb + " " + key + (verb.equals("set") ? " " + value : "");
    }
  }

  /** What one key would answer on a single machine. It holds 0 until it is written. */
  private static final class Register implements History.Model<Long, Request, String> {
    @Override
    public Long next(Long held, Request request) {
      return switch (request.verb()) {
        case "set" -> request.value();
        case "incr" -> held + 1;
        default -> held;
      };
    }

    @Override
    public String output(Long held, Request request) {
      long value = next(held, request);
      return request.verb().equals("set") ? "ok" : value == 0 ? "none" : "ok " + value;
    }

    @Override
    public Object key(Request request) {
      return request.key();
    }
  }

  private final History<Request, String> history = History.of(0L, new Register());
  private final Simulation sim;
  private final List<InetSocketAddress> servers;
  private final Duration length;
  private final List<String> keys = new ArrayList<>(List.of(COUNTER));
  private int writers;

  Workload(Simulation sim, List<InetSocketAddress> servers, Duration length) {
    this.sim = sim;
    this.servers = servers;
    this.length = length;
  }

  /** Writes until the time is over, and then finishes the write that it has begun. */
  void write(SimHost host) {
    Random random = host.random();
    keys.add(host.name());
    writers++;
    try (RaftClient client = new RaftClient(servers, host.name())) {
      for (long sets = 0; sim.now().compareTo(length) < 0; ) {
        if (random.nextBoolean()) {
          write(client, new Request("incr", COUNTER, 0), "");
        } else {
          // Long enough that a record often lies in two sectors of the disk.
          String padding = " " + "x".repeat(random.nextInt(700));
          write(client, new Request("set", host.name(), ++sets), padding);
        }
        Async.sleep(ofMillis(random.nextInt(150)));
      }
    }
    writers--;
  }

  private void write(RaftClient client, Request request, String padding) {
    History.Call<String> call = history.begin(request);
    call.ok(client.write(request + padding));
  }

  /** Asks one server only, so that it goes on asking a leader that others have left. */
  void read(SimHost host, InetSocketAddress server) {
    Random random = host.random();
    try (RaftClient client = new RaftClient(List.of(server), host.name())) {
      while (sim.now().compareTo(length) < 0) {
        readOnce(client, keys.get(random.nextInt(keys.size())));
        Async.sleep(ofMillis(random.nextInt(200)));
      }
    }
  }

  /** Returns whether a leader has answered. */
  private boolean readOnce(RaftClient client, String key) {
    Request request = new Request("get", key, 0);
    History.Call<String> call = history.begin(request);
    String reply = client.askOnce(request.toString());
    if (reply == null) {
      call.failed();
      return false;
    }
    call.ok(PADDING.matcher(reply).replaceFirst(""));
    return true;
  }

  /** Writes once more, waits for the writers, and reads every key. Give it a time-out. */
  void finish(SimHost host) {
    try (RaftClient client = new RaftClient(servers, host.name())) {
      write(client, new Request("incr", COUNTER, 0), "");
      for (String key : keys) {
        while (writers > 0 || !readOnce(client, key)) {
          Async.sleep(ofMillis(50));
        }
      }
    }
  }

  void assertLinearizable() {
    history.assertLinearizable();
  }
}
