package io.dueloop.examples.queue;

import static java.time.Duration.ofSeconds;

import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The queue, its clients and every kind of fault. Public, for a planted bug's class loader. */
public final class QueueScenario implements Simulation.Scenario {
  private static final List<String> BROKERS = List.of("broker0", "broker1");
  private static final Duration FAULTS = ofSeconds(3);
  private static final Duration RECOVERY = ofSeconds(10);

  @Override
  public void setUp(Simulation sim) throws IOException {
    SimHost journal = sim.host(JournalServer.NAME, JournalServer::serve);
    Journal.format(journal.disk());
    sim.host(BROKERS.get(0), host -> new Broker(host).serve(BROKERS.get(1), true));
    sim.host(BROKERS.get(1), host -> new Broker(host).serve(BROKERS.get(0), false));

    // The journal has one copy, so the queue may stop if that is destroyed. If every run allowed
    // for that, a journal that damages itself would pass.
    boolean destructive = journal.random().nextInt(3) == 0;
    Set<Fault.Kind> kinds = EnumSet.allOf(Fault.Kind.class);
    if (!destructive) {
      kinds.removeAll(List.of(Fault.Kind.CORRUPT, Fault.Kind.WIPE));
    }
    sim.atMostDown(2);
    sim.chaos(FAULTS, kinds.toArray(Fault.Kind[]::new));
    sim.limit(ofSeconds(60));

    Clients clients = new Clients(sim, BROKERS);
    for (int i = 0; i < 2; i++) {
      sim.client("producer" + i, host -> Async.spawn(() -> clients.produce(host, FAULTS)));
      sim.client("worker" + i, host -> Async.spawn(() -> clients.work(host)));
    }
    sim.client(
        "monitor",
        host -> {
          BROKERS.forEach(broker -> Async.spawn(() -> clients.monitor(host, broker)));
          sim.awaitCalm();
          boolean recovered = !isDamaged() && recovers(clients);
          clients.history.assertLinearizable();
          if (!recovered && !isDamaged()) {
            throw new AssertionError("Jobs are still open 10 s after the last fault");
          } else if (!recovered && !destructive) {
            throw new AssertionError(
                "The journal is damaged, though nothing corrupted or wiped it");
          }
        });
  }

  private static boolean recovers(Clients clients) {
    return Async.timeoutOrElse(
        RECOVERY,
        () -> {
          clients.awaitAllDone();
          return true;
        },
        () -> false);
  }

  private static boolean isDamaged() {
    return new Remote(JournalServer.NAME, ofSeconds(1))
        .ask("check 0")
        .equals(JournalServer.DAMAGED);
  }
}
