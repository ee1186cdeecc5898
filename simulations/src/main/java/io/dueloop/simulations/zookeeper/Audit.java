package io.dueloop.simulations.zookeeper;

import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.simulations.zookeeper.Workload.Told;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.zookeeper.KeeperException;

/** Once the faults are over, compares what each server holds with what the clients were told. */
final class Audit {
  static final String ALL_ANSWER = "every server answers in the end";

  private static final boolean STRICT = Boolean.getBoolean("strict");
  private static final int MOST_TRIES = 12;

  private final Simulation sim;
  private final SimHost host;
  private final Told told;

  /** The items of each server that has answered. */
  private final Map<String, List<String>> views = new TreeMap<>();

  Audit(Simulation sim, SimHost host, Told told) {
    this.sim = sim;
    this.host = host;
    this.told = told;
  }

  void check(List<SimHost> servers) throws IOException, InterruptedException {
    if (!told.hasZnodes) {
      return;
    }
    askEach(servers);
    views.values().forEach(told.listed::addAll);
    Set<String> created = new TreeSet<>(told.created);
    Set<String> listed = new TreeSet<>(told.listed);
    if (!views.values().stream()
        .allMatch(view -> view.containsAll(created) && view.containsAll(listed))) {
      askEach(servers); // A late request may have been committed between two answers.
    }
    sim.sometimes(ALL_ANSWER, views.size() == servers.size());
    views.forEach(
        (name, view) -> requireAll(created, view, name + " has lost acknowledged znodes"));

    if (!STRICT && servers.stream().anyMatch(server -> DirtySnapshot.hasStruck(server.disk()))) {
      sim.sometimes("ZOOKEEPER-1549 strikes, so less is claimed", true);
      return;
    }
    views.forEach(
        (name, view) -> requireAll(listed, view, name + " lacks znodes that were listed"));
    told.history.assertLinearizable();
  }

  private void askEach(List<SimHost> servers) throws IOException, InterruptedException {
    views.clear();
    for (SimHost server : servers) {
      ask(server);
    }
  }

  /** Asks that server alone for its items, and adds its registers to the history. */
  private void ask(SimHost server) throws IOException, InterruptedException {
    Session session = new Session(List.of(server.name()));
    for (int tries = 0; tries < MOST_TRIES && server.isUp(); tries++) {
      try {
        if (session.awaitConnection()) {
          new Workload(host, session, told).read(Registers.PATHS);
          views.put(server.name(), session.children(Workload.ITEMS));
          break;
        }
      } catch (KeeperException error) {
        Workload.requireNoAnswer(error);
      }
    }
    session.close();
  }

  private static void requireAll(Set<String> expected, Collection<String> view, String otherwise) {
    Set<String> missing = new TreeSet<>(expected);
    view.forEach(missing::remove);
    if (!missing.isEmpty()) {
      throw new AssertionError(otherwise + ": " + missing);
    }
  }
}
