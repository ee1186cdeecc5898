package io.dueloop.simulations.zookeeper;

import io.dueloop.sim.History;
import io.dueloop.sim.SimHost;
import io.dueloop.simulations.zookeeper.Registers.Read;
import io.dueloop.simulations.zookeeper.Registers.Request;
import io.dueloop.simulations.zookeeper.Registers.State;
import io.dueloop.simulations.zookeeper.Registers.Write;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException;

/** What one client asks: writes, compare-and-sets, creates and reads, in a random order. */
final class Workload {
  static final String ITEMS = "/items";

  /** What all the clients of one run have been told. */
  static final class Told {
    final History<Request, Object> history = History.of(Registers.INITIAL, new Registers());

    /** The children of {@link #ITEMS} whose creation was acknowledged. None is ever deleted. */
    final Set<String> created = new TreeSet<>();

    /** Those that a server has listed. */
    final Set<String> listed = new TreeSet<>();

    boolean hasZnodes;
  }

  private static final int MOST_CREATES_AT_ONCE = 4;

  private final SimHost host;
  private final Random random;
  private final Session session;
  private final Told told;
  private final Map<String, Integer> versions = new HashMap<>();
  private int names;

  Workload(SimHost host, Session session, Told told) {
    this.host = host;
    this.random = host.random();
    this.session = session;
    this.told = told;
  }

  void run(BooleanSupplier goesOn, int longestRestMillis) throws IOException, InterruptedException {
    while (goesOn.getAsBoolean()) {
      if (session.awaitConnection()) {
        try {
          askOnce();
        } catch (KeeperException error) {
          requireNoAnswer(error);
        }
        Thread.sleep(random.nextInt(longestRestMillis));
      }
    }
  }

  /** Passes an error after which a request may have taken effect or not, and fails on any other. */
  static void requireNoAnswer(KeeperException error) {
    switch (error.code()) {
      case CONNECTIONLOSS, SESSIONEXPIRED, SESSIONMOVED -> {}
      default -> throw new AssertionError("A server has answered: " + error.getMessage(), error);
    }
  }

  private void askOnce() throws KeeperException, InterruptedException {
    if (!told.hasZnodes) {
      List<String> all = Stream.concat(Registers.PATHS.stream(), Stream.of(ITEMS)).toList();
      List<String> made = new ArrayList<>();
      session.create(all, made::add);
      told.hasZnodes |= made.equals(all);
      return;
    }
    String path = anyRegister();
    switch (random.nextInt(6)) {
      case 0 -> write(path, Registers.ANY_VERSION);
      case 1 -> write(path, versions.getOrDefault(path, 0));
      case 2 -> versions.put(path, read(List.of(path)).get(0).version());
      case 3 -> list();
      default -> create(1 + random.nextInt(MOST_CREATES_AT_ONCE));
    }
  }

  private String anyRegister() {
    return Registers.PATHS.get(random.nextInt(Registers.PATHS.size()));
  }

  private String newName() {
    return host.name() + "-" + ++names;
  }

  private void write(String path, int ifVersion) throws KeeperException, InterruptedException {
    Write write = new Write(path, newName(), ifVersion);
    History.Call<Object> call = told.history.begin(write);
    Object answer = session.write(write);
    call.ok(answer);
    if (answer instanceof Integer version) {
      versions.put(path, version);
    }
  }

  /**
   * A sync asks no quorum, so a leader that has been deposed may answer it, and the read after it
   * may be stale. ZooKeeper does promise that a session sees its own writes. So a read that is to
   * be linearizable begins with a write, here to a znode that nobody checks.
   */
  List<State> read(List<String> paths) throws KeeperException, InterruptedException {
    List<History.Call<Object>> calls =
        paths.stream().map(path -> told.history.begin(new Read(path))).toList();
    List<State> states = new ArrayList<>();
    try {
      session.write(new Write(ITEMS, "", Registers.ANY_VERSION));
      session.sync();
      for (String path : paths) {
        states.add(session.read(path));
      }
    } catch (KeeperException error) {
      calls.forEach(History.Call::failed);
      throw error;
    }
    for (int i = 0; i < paths.size(); i++) {
      calls.get(i).ok(states.get(i));
    }
    return states;
  }

  /** A listing may be stale, but what it shows has been committed. */
  private void list() throws KeeperException, InterruptedException {
    session.sync();
    try {
      told.listed.addAll(session.children(ITEMS));
    } catch (KeeperException.NoNodeException stale) {
      // This server has yet to hear of the first create.
    }
  }

  private void create(int count) throws InterruptedException {
    session.create(
        Stream.generate(() -> ITEMS + "/" + newName()).limit(count).toList(),
        path -> told.created.add(path.substring(ITEMS.length() + 1)));
  }
}
