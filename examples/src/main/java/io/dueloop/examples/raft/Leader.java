package io.dueloop.examples.raft;

import static java.util.Objects.requireNonNull;

import io.dueloop.examples.raft.Message.Append;
import io.dueloop.examples.raft.Message.Appended;
import io.dueloop.task.Promise;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * What a node does for the one term that it leads: it copies its log to the followers, commits what
 * a majority has, and answers clients.
 */
final class Leader {
  private static final class Follower {
    /** The entry to send it next. */
    int next;

    /** Its log is known to match up to here. */
    int match;

    /** The latest round that it has answered. */
    long round;
  }

  /** A read that waits until a majority has answered a round that began after it came. */
  private record Read(long round, String key, Promise<String> reply) {}

  private final int term;
  private final Peers peers;
  private final Replica replica;
  private final Log log;
  private final Map<Integer, Follower> followers = new TreeMap<>();
  private final Map<Integer, Promise<String>> writes = new TreeMap<>();
  private final Queue<Read> reads = new ArrayDeque<>();
  private long round;

  Leader(int term, Peers peers, Replica replica) throws IOException {
    this.term = term;
    this.peers = peers;
    this.replica = replica;
    log = replica.log;
    for (int id : peers.others) {
      Follower follower = new Follower();
      follower.next = log.lastIndex() + 1;
      followers.put(id, follower);
    }
    // Entries of earlier terms are committed only along with one of this term.
    log.append(new Entry(term, Store.NO_OP));
  }

  void write(String command, Promise<String> reply) throws IOException {
    log.append(new Entry(term, command));
    writes.put(log.lastIndex(), reply);
    beginRound();
  }

  void read(String key, Promise<String> reply) {
    reads.add(new Read(round + 1, key, reply));
    beginRound();
  }

  /** Sends each follower its next entry or a heartbeat. */
  void beginRound() {
    round++;
    followers.forEach(this::sendNext);
    advanceCommit();
    answerReads();
  }

  void onAppended(int from, Appended answer) {
    Follower follower = requireNonNull(followers.get(from));
    int before = follower.next;
    follower.round = Math.max(follower.round, answer.round());
    if (answer.matches()) {
      follower.match = Math.max(follower.match, answer.index());
      follower.next = follower.match + 1;
    } else {
      follower.next = Math.max(follower.match, Math.min(answer.index(), before - 1)) + 1;
    }
    if (follower.next != before && follower.next <= log.lastIndex()) {
      sendNext(from, follower);
    }
    advanceCommit();
    answerReads();
  }

  /** Sends the waiting clients to the next leader. Their writes may yet be committed. */
  void resign() {
    writes.values().forEach(reply -> reply.complete(RaftNode.NOT_LEADER));
    reads.forEach(read -> read.reply().complete(RaftNode.NOT_LEADER));
  }

  private void sendNext(int to, Follower follower) {
    int prev = follower.next - 1;
    Entry entry = prev < log.lastIndex() ? log.get(follower.next) : null;
    peers.send(to, new Append(term, round, prev, log.get(prev).term(), replica.commit(), entry));
  }

  private void advanceCommit() {
    for (int index = log.lastIndex(); index > replica.commit(); index--) {
      // An entry of an earlier term can be overwritten even when a majority has it.
      if (log.get(index).term() == term && isOnMajority(index)) {
        commitUpTo(index);
      }
    }
  }

  private void commitUpTo(int index) {
    while (replica.commit() < index) {
      String result = replica.commitNext();
      Promise<String> reply = writes.remove(replica.commit());
      if (reply != null) {
        reply.complete(result);
      }
    }
  }

  private void answerReads() {
    // Until it has committed an entry of its own, a leader may not know all that others committed.
    boolean upToDate = log.get(replica.commit()).term() == term;
    while (upToDate && !reads.isEmpty() && stillLedIn(reads.element().round())) {
      Read read = reads.remove();
      read.reply().complete(replica.store.get(read.key()));
    }
  }

  private boolean isOnMajority(int index) {
    return isMajority(follower -> follower.match >= index);
  }

  private boolean stillLedIn(long askedRound) {
    return isMajority(follower -> follower.round >= askedRound);
  }

  /** The leader counts too. */
  private boolean isMajority(Predicate<Follower> agrees) {
    int count = 1;
    for (Follower follower : followers.values()) {
      count += agrees.test(follower) ? 1 : 0;
    }
    return peers.isMajority(count);
  }
}
