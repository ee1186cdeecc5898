package io.dueloop.examples.raft;

import io.dueloop.EventLoop;
import io.dueloop.TimerHandle;
import io.dueloop.examples.raft.Message.Append;
import io.dueloop.examples.raft.Message.Appended;
import io.dueloop.examples.raft.Message.AskVote;
import io.dueloop.examples.raft.Message.Vote;
import io.dueloop.task.Action;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One member of the cluster. It follows a leader until none is heard, then stands as a candidate,
 * and with a majority of the votes becomes the {@link Leader}. Any later term makes it a follower
 * again. All of it runs on one loop and never suspends, so it needs no lock.
 */
final class RaftNode {
  static final String NOT_LEADER = "not-leader";

  private static final Duration HEARTBEAT = Duration.ofMillis(50);

  final Ballot ballot;
  final Replica replica;
  private final Log log;
  private final Peers peers;
  private final Random random;
  private final Consumer<String> notes;
  private final EventLoop loop = EventLoop.current();
  private final Promise<@Nullable Void> diskFailure = new Promise<>(loop);

  /** A leader's next heartbeat, and any other node's next election. */
  private final TimerHandle timer;

  /** Empty unless it is a candidate. */
  private final Set<Integer> votes = new HashSet<>();

  private @Nullable Leader leader;

  RaftNode(Peers peers, Ballot ballot, Log log, Random random, Consumer<String> notes) {
    this.peers = peers;
    this.ballot = ballot;
    this.log = log;
    this.random = random;
    this.notes = notes;
    replica = new Replica(log);
    timer = loop.callLater(electionTimeout(), () -> withDisk(this::onTimer));
    peers.onMessage((from, message) -> withDisk(() -> receive(from, message)));
  }

  boolean isLeader() {
    return leader != null;
  }

  Awaitable<String> write(String command) {
    Promise<String> reply = new Promise<>(loop);
    Leader current = leader;
    if (current == null) {
      reply.complete(NOT_LEADER);
    } else {
      withDisk(() -> current.write(command, reply));
    }
    return reply;
  }

  Awaitable<String> read(String key) {
    Promise<String> reply = new Promise<>(loop);
    if (leader == null) {
      reply.complete(NOT_LEADER);
    } else {
      leader.read(key, reply);
    }
    return reply;
  }

  /** Suspends until the task is cancelled, or throws what the disk threw. */
  void runForever() throws Exception {
    try {
      diskFailure.await();
    } finally {
      timer.cancel();
    }
  }

  private void onTimer() throws IOException {
    if (leader != null) {
      leader.beginRound();
      timer.rescheduleAfter(HEARTBEAT);
      return;
    }
    ballot.save(ballot.term() + 1, peers.self);
    notes.accept("becomes candidate in term " + ballot.term());
    timer.rescheduleAfter(electionTimeout());
    for (int peer : peers.others) {
      peers.send(peer, new AskVote(ballot.term(), log.lastIndex(), log.lastTerm()));
    }
    votes.clear();
    countVote(peers.self);
  }

  private void receive(int from, Message message) throws IOException {
    if (message.term() > ballot.term()) {
      ballot.save(message.term(), Ballot.NOBODY);
      follow();
    }
    boolean current = message.term() == ballot.term();
    if (message instanceof AskVote request) {
      peers.send(from, new Vote(ballot.term(), current && grantVote(from, request)));
    } else if (message instanceof Append append) {
      // Not its round: the sender may lead this term by now, and would take that for a new one.
      peers.send(
          from,
          current ? onAppend(append) : new Appended(ballot.term(), 0, false, log.lastIndex()));
    } else if (current && message instanceof Vote vote && vote.granted() && !votes.isEmpty()) {
      countVote(from);
    } else if (current && message instanceof Appended answer && leader != null) {
      leader.onAppended(from, answer);
    }
  }

  private boolean grantVote(int candidate, AskVote request) throws IOException {
    boolean free = ballot.vote() == Ballot.NOBODY || ballot.vote() == candidate;
    boolean upToDate =
        request.lastTerm() == log.lastTerm()
            ? request.lastIndex() >= log.lastIndex()
            : request.lastTerm() > log.lastTerm();
    if (!free || !upToDate) {
      return false;
    }
    ballot.save(ballot.term(), candidate);
    timer.rescheduleAfter(electionTimeout());
    return true;
  }

  private void countVote(int voter) throws IOException {
    votes.add(voter);
    if (peers.isMajority(votes.size())) {
      votes.clear();
      leader = new Leader(ballot.term(), peers, replica);
      notes.accept("becomes leader in term " + ballot.term());
      timer.rescheduleAfter(Duration.ZERO);
    }
  }

  private void follow() {
    votes.clear();
    if (leader != null) {
      leader.resign();
      leader = null;
      notes.accept("becomes follower in term " + ballot.term());
      timer.rescheduleAfter(electionTimeout());
    }
  }

  private Appended onAppend(Append append) throws IOException {
    follow();
    timer.rescheduleAfter(electionTimeout());
    int prev = append.prevIndex();
    if (!log.has(prev, append.prevTerm())) {
      return new Appended(
          ballot.term(), append.round(), false, Math.min(prev - 1, log.lastIndex()));
    }
    Entry entry = append.entry();
    // A late message may bring an entry that is here already. Those after it must stay.
    if (entry != null && !log.has(prev + 1, entry.term())) {
      if (log.lastIndex() > prev) {
        log.truncateAfter(prev);
        notes.accept("truncates its log after entry " + prev);
      }
      log.append(entry);
    }
    int match = entry == null ? prev : prev + 1;
    while (replica.commit() < Math.min(append.commit(), match)) {
      replica.commitNext();
    }
    return new Appended(ballot.term(), append.round(), true, match);
  }

  private Duration electionTimeout() {
    return Duration.ofMillis(random.nextLong(150, 300));
  }

  /** After a failed write nobody knows what is on the disk, so the node stops for good. */
  private void withDisk(Action<IOException> step) {
    try {
      if (!diskFailure.isDone()) {
        step.run();
      }
    } catch (IOException e) {
      diskFailure.fail(
          new IOException(
              "The disk is full or has failed ("
                  + e.getMessage()
                  + "), so this member stops. Mend the disk, and start it again.",
              e));
    }
  }
}
