package io.dueloop.examples.timers;

import io.dueloop.EventLoop;
import io.dueloop.TimerHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Consumer;

/**
 * Raft's leader election, without the log, in a cluster that is simulated on one loop. Each node
 * has one timer, which every heartbeat moves. In virtual time, a seed always gives the same
 * history.
 */
final class Election {
  private static final int SIZE = 5;
  private static final Duration HEARTBEAT = Duration.ofMillis(50);

  private final List<Node> nodes = new ArrayList<>();
  private final EventLoop loop;
  private final Random random;
  private final Consumer<Node> onElected;

  Election(EventLoop loop, long seed, Consumer<Node> onElected) {
    this.loop = loop;
    this.random = new Random(seed);
    this.onElected = onElected;
    for (int id = 1; id <= SIZE; id++) {
      nodes.add(new Node(id));
    }
  }

  public static void main(String[] args) {
    try (EventLoop loop = EventLoop.create()) {
      new Election(
          loop,
          1,
          leader -> {
            say(loop, "node " + leader.id + " leads term " + leader.term);
            loop.callLater(
                Duration.ofMillis(500),
                () -> {
                  say(loop, "node " + leader.id + " dies");
                  leader.die();
                });
          });
      loop.runFor(Duration.ofSeconds(4));
      say(loop, "the end: it takes 3 of the 5 nodes to elect a leader");
    }
  }

  private static void say(EventLoop loop, String what) {
    System.out.printf(Locale.ROOT, "%4d ms  %s%n", loop.time() / 1_000_000, what);
  }

  private Duration electionTimeout() {
    return Duration.ofMillis(random.nextLong(150, 300));
  }

  private enum Role {
    FOLLOWER,
    CANDIDATE,
    LEADER,
    DEAD
  }

  /** One member of the cluster. All nodes run on the loop, so none needs a lock. */
  final class Node {
    final int id;
    int term;
    private Role role = Role.FOLLOWER;
    private boolean voted;
    private int votes;

    /** A leader's next heartbeat, and any other node's next election. */
    private final TimerHandle timer = loop.callLater(electionTimeout(), this::onTimer);

    private Node(int id) {
      this.id = id;
    }

    void die() {
      role = Role.DEAD;
      timer.cancel();
    }

    private void onTimer() {
      if (role == Role.LEADER) {
        broadcast(Node::onHeartbeat);
        timer.rescheduleAfter(HEARTBEAT);
      } else {
        term++;
        role = Role.CANDIDATE;
        voted = true;
        votes = 1;
        broadcast(peer -> peer.onVoteRequest(this));
        timer.rescheduleAfter(electionTimeout());
      }
    }

    private void onHeartbeat() {
      role = Role.FOLLOWER;
      timer.rescheduleAfter(electionTimeout());
    }

    private void onVoteRequest(Node candidate) {
      if (!voted) {
        voted = true;
        send(candidate, Node::onVote);
        timer.rescheduleAfter(electionTimeout());
      }
    }

    private void onVote() {
      if (role == Role.CANDIDATE && ++votes > SIZE / 2) {
        role = Role.LEADER;
        timer.rescheduleAfter(Duration.ZERO);
        onElected.accept(this);
      }
    }

    private void broadcast(Consumer<Node> message) {
      for (Node peer : nodes) {
        if (peer != this) {
          send(peer, message);
        }
      }
    }

    /** The network: each message takes 5 to 30 ms, so one can overtake another. */
    private void send(Node to, Consumer<Node> message) {
      int sentInTerm = term;
      loop.callLater(
          Duration.ofMillis(random.nextLong(5, 30)), () -> to.receive(sentInTerm, message));
    }

    private void receive(int sentInTerm, Consumer<Node> message) {
      if (role == Role.DEAD || sentInTerm < term) {
        return;
      }
      if (sentInTerm > term) {
        if (role == Role.LEADER) {
          timer.rescheduleAfter(electionTimeout());
        }
        term = sentInTerm;
        role = Role.FOLLOWER;
        voted = false;
      }
      message.accept(this);
    }
  }
}
