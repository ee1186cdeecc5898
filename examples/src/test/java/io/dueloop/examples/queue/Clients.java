package io.dueloop.examples.queue;

import static java.time.Duration.ofMillis;

import io.dueloop.sim.History;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Producers, workers and monitors, and all that they have been told. */
final class Clients {
  private static final Duration PATIENCE = ofMillis(300);
  private static final Duration PAUSE = ofMillis(50);

  final History<String, String> history = History.of(JobModel.MISSING, new JobModel());

  private final Simulation sim;
  private final List<String> brokers;

  /** Each is put until that is acknowledged. */
  private final List<String> jobs = new ArrayList<>();

  private final Set<String> acknowledged = new HashSet<>();
  private final Set<String> finished = new HashSet<>();

  /** When each claim that was granted had been asked for, by job and token. */
  private final Map<String, Duration> claimedAt = new HashMap<>();

  /** Asks one broker until it fails to answer, and then the next. */
  private final class Session {
    private final List<Remote> remotes;
    private int turns;

    Session(List<String> names) {
      remotes = names.stream().map(name -> new Remote(name, PATIENCE)).toList();
    }

    String ask(String request) {
      String reply = remotes.get(turns % remotes.size()).ask(request);
      turns += Remote.isAnswer(reply) ? 0 : 1;
      return reply;
    }

    String record(String request) {
      History.Call<String> call = history.begin(request);
      String reply = ask(request);
      if (Remote.isAnswer(reply)) {
        call.ok(reply);
      } else if (reply.equals(Remote.REFUSED) || request.startsWith("status")) {
        call.failed();
      }
      return reply;
    }

    String insist(String request) {
      String reply = record(request);
      while (!Remote.isAnswer(reply)) {
        Async.sleep(PAUSE);
        reply = record(request);
      }
      return reply;
    }
  }

  Clients(Simulation sim, List<String> brokers) {
    this.sim = sim;
    this.brokers = brokers;
  }

  void produce(SimHost host, Duration until) {
    Session session = new Session(brokers);
    for (int number = 1; sim.now().compareTo(until) < 0; number++) {
      String job = host.name() + "/" + number;
      jobs.add(job);
      sim.sometimes("a put is repeated", session.insist("put " + job).equals("known"));
      acknowledged.add(job);
      Async.sleep(ofMillis(host.random().nextInt(600)));
    }
  }

  /** Works until it is cancelled. */
  void work(SimHost host) {
    Session session = new Session(brokers);
    while (true) {
      String job = session.ask("peek");
      Duration asked = sim.now();
      String reply = job.contains("/") ? session.record("claim " + job) : "";
      if (reply.startsWith("ok")) {
        int token = JobModel.token(reply);
        checkLease(job, token, asked);
        Async.sleep(ofMillis(host.random().nextInt(200)));
        if (session.insist("finish " + job + " " + token).equals("ok") && !finished.add(job)) {
          throw new AssertionError("A job was finished twice: " + job);
        }
      } else {
        Async.sleep(ofMillis(host.random().nextInt(200)));
      }
    }
  }

  /** Half of a lease leaves room for a clock that runs fast. */
  private void checkLease(String job, int token, Duration asked) {
    claimedAt.put(job + " " + token, asked);
    Duration before = claimedAt.get(job + " " + (token - 1));
    sim.sometimes("a lease runs out", before != null);
    if (before != null && sim.now().minus(before).compareTo(Jobs.LEASE.dividedBy(2)) < 0) {
      throw new AssertionError("Two workers held one lease: " + job);
    }
  }

  /** Asks one broker about the latest job, whether or not it is active, until it is cancelled. */
  void monitor(SimHost host, String broker) {
    Session session = new Session(List.of(broker));
    while (true) {
      Async.sleep(ofMillis(host.random().nextInt(300)));
      if (!jobs.isEmpty()) {
        session.record("status " + jobs.get(jobs.size() - 1));
      }
    }
  }

  /** Suspends until every job is done. Call it once no new one is begun. */
  void awaitAllDone() {
    Session session = new Session(brokers);
    for (String job : jobs) {
      while (!acknowledged.contains(job)) {
        Async.sleep(PAUSE);
      }
      String state = session.insist("status " + job);
      while (!state.equals("done")) {
        if (state.equals(JobModel.MISSING)) {
          throw new AssertionError("An acknowledged job was lost: " + job);
        }
        Async.sleep(PAUSE);
        state = session.insist("status " + job);
      }
    }
  }
}
