package io.dueloop.examples.bugs;

import io.dueloop.examples.queue.QueueScenario;
import io.dueloop.examples.raft.RaftScenario;
import io.dueloop.sim.Simulation;
import java.util.List;
import java.util.Locale;

/** Well-known mistakes, each as a change to one file of the Raft store or of the job queue. */
enum Bug {
  /** The vote is not saved. */
  VOTE_NOT_SAVED("Ballot", ".putInt(newVote)", ".putInt(NOBODY)"),
  /** An entry of an earlier term is committed by counting. */
  OLD_TERM_COMMITTED("Leader", "log.get(index).term() == term && isOnMajority", "isOnMajority"),
  /** A deposed leader answers a read. */
  DEPOSED_LEADER_READS("Leader", " && stillLedIn(reads.element().round())", ""),
  /** A new leader answers a read before it has committed an entry. */
  NEW_LEADER_READS("Leader", "upToDate && !reads", "!reads"),
  /** The reply comes before {@code force}: each append forces only the one before it. */
  REPLY_BEFORE_FORCE(
      "Log",
      "forceUpTo(stored.end());",
      "",
      "long position =",
      "forceUpTo(end()); long position ="),
  /** The folder is not forced after a rename. */
  FOLDER_NOT_FORCED("Ballot", "    forceNames(folder);", ""),
  /** A file is renamed before it is forced. */
  RENAME_BEFORE_FORCE("Ballot", "written.force(true);", ""),
  /** A torn last record is not dropped. */
  TORN_RECORD_KEPT("Log", "file.truncate(end());", ""),
  /** A record's checksum is ignored. */
  CHECKSUM_IGNORED("Log", " || sum != checksum(bytes, start, length)", ""),
  /** A retry is applied twice. */
  RETRY_APPLIED_TWICE("Store", "last != null && number <= last.number()", "false"),
  /** Voters compare only the lengths of logs. */
  LONGEST_LOG_WINS("RaftNode", "request.lastTerm() == log.lastTerm()", "true"),
  /** A late message truncates the log. */
  LATE_APPEND_TRUNCATES("RaftNode", " && !log.has(prev + 1, entry.term())", ""),
  /** A failed {@code force} is tried again. */
  FORCE_RETRIED(
      RaftScenario.EveryKind.class,
      "Log",
      "file.force(true);\n    saveEnd",
      "try { file.force(true); } catch (IOException e) { file.force(true); } saveEnd"),
  /** A write to a full disk is taken as done. */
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
  /** A bad checksum is taken for a torn last record. */
  DAMAGE_TAKEN_FOR_TAIL(
      RaftScenario.EveryKind.class,
      "Log",
      "if (end() < promised)",
      "promised = Math.min(promised, end()); if (false)"),
  /** A wiped member comes back as a new one. */
  WIPED_MEMBER_VOTES(
      RaftScenario.EveryKind.class, "RaftServer", "try (Peers", "format(folder); try (Peers"),
  /** Peers' names are looked up only once. */
  ADDRESS_CACHED(RaftScenario.EveryKind.class, "RaftServer", "peers::followNames", "() -> null"),
  /** After a split vote, nobody stands again. */
  CANDIDATE_WAITS_FOR_EVER(
      RaftScenario.ClientsOnly.class,
      "RaftNode",
      "timer.rescheduleAfter(electionTimeout());\n    for (",
      "for ("),
  /**
   * A member refuses a deposed leader in that leader's own term, which counts it as support. The
   * new leader would tell it otherwise, so it lasts while the two are apart, as across a bridge.
   */
  REFUSAL_COUNTS_AS_SUPPORT(
      RaftScenario.ClientsOnly.class,
      "RaftNode",
      "new Appended(ballot.term(), 0,",
      "new Appended(append.term(), append.round(),"),

  /** A write that a full disk cut short is taken as done. */
  QUEUE_SHORT_WRITE_IGNORED(QueueScenario.class, "Journal", "while (bytes", "if (bytes"),
  /** A failed {@code force} is tried again. */
  QUEUE_FORCE_RETRIED(
      QueueScenario.class,
      "Journal",
      "file.force(true);",
      "try { file.force(true); } catch (IOException e) { file.force(true); }"),
  /** A bad checksum is taken for a torn last record. */
  QUEUE_DAMAGE_TAKEN_FOR_TAIL(
      QueueScenario.class, "Journal", "throw new DamagedException();", "break;"),
  /** A put that comes after its retry is applied again: only a repeat of the latest is known. */
  QUEUE_LATE_DUPLICATE(QueueScenario.class, "Jobs", "<= last ?", "== last ?"),
  /** A request stays on the loop of its connection, whose lock does not keep out the other loop. */
  QUEUE_LOOPS_RACE(
      QueueScenario.class, "Broker", "group.loops().get(share)", "EventLoop.current()"),
  /**
   * The arbiter serves an old epoch for as long as it keeps hearing of it. A broker that is cut off
   * from everybody loses its epoch in time, but across a bridge both brokers stay active.
   */
  QUEUE_SPLIT_BRAIN(
      QueueScenario.class,
      "JournalServer",
      "number != epoch()",
      "!isLive(number)",
      "private int epoch() {",
      """
      private final java.util.Map<Integer, Long> heard = new java.util.HashMap<>();

      private boolean isLive(int epoch) {
        long now = io.dueloop.EventLoop.current().time();
        boolean live = epoch == epoch() || now < heard.getOrDefault(epoch, Long.MIN_VALUE);
        if (live) {
          heard.put(epoch, now + Duration.ofMillis(300).toNanos());
        }
        return live;
      }

      private int epoch() {"""),
  /** Leases are timed by the wall clock. */
  QUEUE_LEASE_ON_WALL_CLOCK(
      QueueScenario.class,
      "Broker",
      "EventLoop.current().time()",
      "host.clock().millis() * 1_000_000"),
  /** A write that timed out is taken to have failed. */
  QUEUE_SLOW_DISK_TAKEN_FOR_FAILURE(
      QueueScenario.class, "JournalServer", "Remote.UNKNOWN", "Remote.REFUSED"),
  /** A second page skips a record. Only {@code buggify} makes a page short enough for that. */
  QUEUE_PAGE_SKIPS_RECORD(QueueScenario.class, "Broker", "next++;\n      }", "next++; } next++;"),
  /** A fencing token is not checked. */
  QUEUE_TOKEN_IGNORED(
      QueueScenario.class, "Jobs", "Integer.parseInt(words[2]) == lease.token()", "true"),
  /** A name is looked up only once. */
  QUEUE_ADDRESS_CACHED(
      QueueScenario.class,
      "Remote",
      "private Connection connection;",
      "private Connection connection; private java.net.SocketAddress address;",
      "connection = Net.connect(host, PORT);",
      """
      connection = address == null ? Net.connect(host, PORT) : Net.connect(address);
      address = connection.remoteAddress();"""),
  /** A broker waits for ever for a journal that has lost its power. */
  QUEUE_NO_TIMEOUT(
      QueueScenario.class, "Broker", "PATIENCE = ofMillis(200)", "PATIENCE = Duration.ofDays(1)");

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
