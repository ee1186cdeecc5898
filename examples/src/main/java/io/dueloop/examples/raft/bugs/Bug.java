package io.dueloop.examples.raft.bugs;

import io.dueloop.examples.raft.RaftScenario;
import io.dueloop.sim.Simulation;
import java.util.List;
import java.util.Locale;

/** Well-known mistakes in Raft and in storage, each as a change to one file of the store. */
enum Bug {
  VOTE_NOT_SAVED("Ballot", ".putInt(newVote)", ".putInt(NOBODY)"),
  OLD_TERM_COMMITTED("Leader", "log.get(index).term() == term && isOnMajority", "isOnMajority"),
  DEPOSED_LEADER_READS("Leader", " && stillLedIn(reads.element().round())", ""),
  NEW_LEADER_READS("Leader", "upToDate && !reads", "!reads"),
  /** Each append forces only the one before it. */
  REPLY_BEFORE_FORCE(
      "Log",
      "forceUpTo(stored.end());",
      "",
      "long position =",
      "forceUpTo(end()); long position ="),
  FOLDER_NOT_FORCED("Ballot", "    forceNames(folder);", ""),
  RENAME_BEFORE_FORCE("Ballot", "written.force(true);", ""),
  TORN_RECORD_KEPT("Log", "file.truncate(end());", ""),
  CHECKSUM_IGNORED("Log", " || sum != checksum(bytes, start, length)", ""),
  RETRY_APPLIED_TWICE("Store", "last != null && number <= last.number()", "false"),
  LONGEST_LOG_WINS("RaftNode", "request.lastTerm() == log.lastTerm()", "true"),
  LATE_APPEND_TRUNCATES("RaftNode", " && !log.has(prev + 1, entry.term())", ""),
  FORCE_RETRIED(
      RaftScenario.EveryKind.class,
      "Log",
      "file.force(true);\n    saveEnd",
      "try { file.force(true); } catch (IOException e) { file.force(true); } saveEnd"),
  FULL_DISK_IGNORED(
      RaftScenario.EveryKind.class,
      "Log",
      "write(file, record, position);",
      """
      try {
        write(file, record, position);
      } catch (IOException e) {
        if (!e.getMessage().contains("No space")) throw e;
      }"""),
  DAMAGE_TAKEN_FOR_TAIL(
      RaftScenario.EveryKind.class,
      "Log",
      "if (end() < promised)",
      "promised = Math.min(promised, end()); if (false)"),
  WIPED_MEMBER_VOTES(
      RaftScenario.EveryKind.class, "RaftServer", "try (Peers", "format(folder); try (Peers"),
  ADDRESS_CACHED(RaftScenario.EveryKind.class, "RaftServer", "peers::followNames", "() -> null"),
  /** After a split vote, nobody stands again. */
  CANDIDATE_WAITS_FOR_EVER(
      RaftScenario.ClientsOnly.class,
      "RaftNode",
      "timer.rescheduleAfter(electionTimeout());\n    for (",
      "for ("),
  /**
   * A member refuses a deposed leader in that leader's own term, which counts it as support. The
   * new leader would tell it otherwise, so it lasts only while a bridge keeps the two apart.
   */
  REFUSAL_COUNTS_AS_SUPPORT(
      RaftScenario.ClientsOnly.class,
      "RaftNode",
      "new Appended(ballot.term(), 0,",
      "new Appended(append.term(), append.round(),");

  /** What searches for it: a public class with a public constructor that takes nothing. */
  final Class<? extends Simulation.Scenario> scenario;

  /** The class that it changes, in the scenario's package. */
  final String className;

  /** Pairs of a text and what replaces it. */
  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> changes;

  Bug(String className, String... changes) {
    this(RaftScenario.class, className, changes);
  }

  Bug(Class<? extends Simulation.Scenario> scenario, String className, String... changes) {
    this.scenario = scenario;
    this.className = className;
    this.changes = List.of(changes);
  }

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  String plantIn(String source) {
    String changed = source;
    for (int i = 0; i < changes.size(); i += 2) {
      String text = changes.get(i);
      if (!changed.contains(text) || changed.indexOf(text) != changed.lastIndexOf(text)) {
        throw new IllegalStateException(
            className + " must have '" + text + "' exactly once. Update " + this + ".");
      }
      changed = changed.replace(text, changes.get(i + 1));
    }
    return changed;
  }
}
