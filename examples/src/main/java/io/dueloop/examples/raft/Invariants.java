package io.dueloop.examples.raft;

import io.dueloop.sim.Simulation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Raft's safety properties, checked on all nodes after every step. A step costs only as much as it
 * has changed. A node that is down counts as it was when it crashed.
 */
final class Invariants {
  private record Position(int index, int term) {}

  /** By induction, two logs that agree on this at one position agree on all before it. */
  private record Content(String command, int prevTerm) {}

  /** One host, and how much of it has been checked. */
  private static final class Watched {
    RaftNode node;
    final List<Entry> entries = new ArrayList<>();
    int commit;
    int highestCommit;
    int term;
    int vote = Ballot.NOBODY;
    int termLed;

    Watched(RaftNode node) {
      this.node = node;
    }

    Log log() {
      return node.replica.log;
    }
  }

  private final Simulation sim;
  private final int size;
  private final Map<Integer, Watched> byId = new HashMap<>();
  private final List<Watched> started = new ArrayList<>();
  private final Map<Integer, Watched> leaders = new HashMap<>();
  private final Map<Position, Content> written = new HashMap<>();
  private final List<Entry> committed = new ArrayList<>(List.of(new Entry(0, "")));
  private boolean dataLost;

  Invariants(Simulation sim, int size) {
    this.sim = sim;
    this.size = size;
    sim.always("no node finds its files damaged", () -> !dataLost);
    claim("a term has one leader", this::leadsAlone);
    claim("no node takes back its term or its vote", Invariants::keepsItsBallot);
    claim("logs that share an entry match up to it", this::matchesOtherLogs);
    claim("all nodes commit the same entries", this::commitsTheSame);
    sim.always("a committed entry stays on a majority", this::majorityHasTheCommitted);
    claim("no node that lacks a committed entry can be elected", this::isCompleteOrUnelectable);
    claim("no node loses an entry that it has applied", this::keepsWhatItApplied);
  }

  /** Called at each boot. */
  void watch(int id, RaftNode node) {
    Watched host = byId.get(id);
    if (host == null) {
      host = new Watched(node);
      byId.put(id, host);
      started.add(host);
    }
    host.node = node;
    host.entries.clear();
    host.commit = 0;
  }

  /** Called in place of {@link #watch}, at a boot that finds forced data missing. */
  void dataLost() {
    dataLost = true;
  }

  boolean allHaveCommittedAll() {
    return started.size() == size
        && started.stream().allMatch(host -> host.commit == committed.size() - 1);
  }

  private void claim(String claim, Predicate<Watched> holds) {
    sim.always(
        claim,
        () -> {
          for (Watched host : started) {
            if (!holds.test(host)) {
              return false;
            }
          }
          return true;
        });
  }

  private boolean leadsAlone(Watched host) {
    int term = host.node.ballot.term();
    if (!host.node.isLeader() || host.termLed == term) {
      return true;
    }
    host.termLed = term;
    sim.sometimes(RaftScenario.INHERITS, host.log().lastIndex() > committed.size());
    return leaders.putIfAbsent(term, host) == null;
  }

  private static boolean keepsItsBallot(Watched host) {
    Ballot now = host.node.ballot;
    boolean kept =
        now.term() == host.term
            ? host.vote == Ballot.NOBODY || now.vote() == host.vote
            : now.term() > host.term;
    host.term = now.term();
    host.vote = now.vote();
    return kept;
  }

  private boolean matchesOtherLogs(Watched host) {
    Log log = host.log();
    List<Entry> checked = host.entries;
    while (!checked.isEmpty()
        && (checked.size() > log.lastIndex()
            || !checked.get(checked.size() - 1).equals(log.get(checked.size())))) {
      checked.remove(checked.size() - 1);
    }
    for (int index = checked.size() + 1; index <= log.lastIndex(); index++) {
      Entry entry = log.get(index);
      Content content = new Content(entry.command(), log.get(index - 1).term());
      Content first = written.putIfAbsent(new Position(index, entry.term()), content);
      if (first != null && !first.equals(content)) {
        return false;
      }
      checked.add(entry);
    }
    return true;
  }

  private boolean commitsTheSame(Watched host) {
    if (host.node.replica.commit() > host.log().lastIndex()) {
      return false;
    }
    while (host.commit < host.node.replica.commit()) {
      Entry entry = host.log().get(++host.commit);
      if (host.commit == committed.size()) {
        committed.add(entry);
      } else if (!committed.get(host.commit).equals(entry)) {
        return false;
      }
    }
    return true;
  }

  private boolean keepsWhatItApplied(Watched host) {
    host.highestCommit = Math.max(host.highestCommit, host.commit);
    return host.log().has(host.highestCommit, committed.get(host.highestCommit).term());
  }

  private boolean majorityHasTheCommitted() {
    int lacking = 0;
    for (Watched host : started) {
      lacking += isComplete(host) ? 0 : 1;
    }
    return size - lacking > size / 2;
  }

  /** Leader completeness, without waiting for the election that would break it. */
  private boolean isCompleteOrUnelectable(Watched host) {
    if (isComplete(host)) {
      return true;
    }
    Log own = host.log();
    int voters = size - started.size();
    for (Watched voter : started) {
      Log other = voter.log();
      if (own.lastTerm() == other.lastTerm()
          ? own.lastIndex() >= other.lastIndex()
          : own.lastTerm() > other.lastTerm()) {
        voters++;
      }
    }
    return voters <= size / 2;
  }

  private boolean isComplete(Watched host) {
    int last = committed.size() - 1;
    return host.log().has(last, committed.get(last).term());
  }
}
