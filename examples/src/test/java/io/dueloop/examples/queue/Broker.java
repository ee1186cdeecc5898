package io.dueloop.examples.queue;

import static java.time.Duration.ofMillis;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.net.Net;
import io.dueloop.sim.SimHost;
import io.dueloop.sync.AsyncLock;
import io.dueloop.task.Async;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Serves clients on two loops while it is active. On standby it watches its peer, and takes over
 * when that falls silent. It may be wrong about that, so the journal confirms every reply.
 */
final class Broker {
  private static final Duration PATIENCE = ofMillis(200);
  private static final Duration HEARTBEAT = ofMillis(100);
  private static final int MOST_MISSED = 2;

  /** A time of being active. */
  private record Term(int epoch, Jobs jobs) {}

  /** What belongs to one loop. It handles one request at a time, for its share of the producers. */
  private record Lane(AsyncLock turn, Remote journal) {}

  private final SimHost host;
  private final LoopGroup group = LoopGroup.start(2, EventLoop.builder());
  private final Map<EventLoop, Lane> lanes = new HashMap<>();

  /** Holds null on standby. */
  private final AtomicReference<Term> active = new AtomicReference<>();

  Broker(SimHost host) {
    this.host = host;
    for (EventLoop loop : group.loops()) {
      lanes.put(loop, new Lane(new AsyncLock(), new Remote(JournalServer.NAME, PATIENCE)));
    }
  }

  /** When both brokers are on standby, the preferred one takes over. */
  void serve(String peerName, boolean preferred) throws Exception {
    Net.listen(group, new InetSocketAddress(Remote.PORT), Remote.serving(this::answer));
    Remote peer = new Remote(peerName, HEARTBEAT);
    Remote journal = new Remote(JournalServer.NAME, PATIENCE);
    // A count and not a time, so that a broker does not take its own pause for its peer's silence.
    int missed = preferred ? MOST_MISSED : 0;
    while (true) {
      if (active.get() == null) {
        String role = peer.ask("role");
        if (role.equals("active") || (role.equals("standby") && !preferred)) {
          missed = 0;
        } else if (++missed > MOST_MISSED) {
          takeOver(journal);
        }
      }
      Async.sleep(HEARTBEAT);
    }
  }

  private void takeOver(Remote journal) {
    String opened = journal.ask("open");
    if (!isFromJournal(opened)) {
      return;
    }
    Term term = new Term(Integer.parseInt(opened), new Jobs(() -> EventLoop.current().time()));
    for (int next = 0; next < term.epoch(); ) {
      String page = journal.ask("read " + next);
      if (!isFromJournal(page)) {
        return;
      }
      for (String record : page.split(",", -1)) {
        term.jobs().apply(record.split(" ", -1));
        next++;
      }
    }
    active.set(term);
    host.note("is active in epoch " + term.epoch());
  }

  private String answer(String request) throws Exception {
    if (request.equals("role")) {
      return active.get() == null ? "standby" : "active";
    } else if (request.equals("peek")) {
      Term term = active.get();
      return term == null ? Remote.REFUSED : term.jobs().peek();
    }
    String[] words = request.split(" ", -1);
    int share = Math.floorMod(Jobs.producerOf(words[1]).hashCode(), lanes.size());
    EventLoop owner = group.loops().get(share);
    Lane lane = lanes.get(owner);
    return Async.await(Async.submit(owner, () -> lane.turn().withLock(() -> commit(lane, words))));
  }

  private String commit(Lane lane, String[] words) {
    Term term = active.get();
    if (term == null) {
      return Remote.REFUSED;
    }
    String reply = term.jobs().decide(words);
    boolean changes = reply.startsWith("ok");
    String entry = term.epoch() + " " + String.join(" ", words);
    String outcome = lane.journal().ask((changes ? "append " : "check ") + entry);
    if (!outcome.equals("ok")) {
      // Only a new epoch settles whether the record is in the journal.
      if (active.compareAndSet(term, null)) {
        host.note("steps down");
      }
      return outcome.equals(Remote.UNKNOWN) ? outcome : Remote.REFUSED;
    }
    if (changes) {
      term.jobs().apply(words);
    }
    return reply;
  }

  private static boolean isFromJournal(String reply) {
    return Remote.isAnswer(reply) && !reply.equals(JournalServer.DAMAGED);
  }
}
