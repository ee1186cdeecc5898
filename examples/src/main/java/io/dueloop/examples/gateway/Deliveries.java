package io.dueloop.examples.gateway;

import io.dueloop.examples.gateway.Event.Status;
import io.dueloop.http.Handler;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.sync.AsyncSemaphore;
import io.dueloop.sync.SharedQueue;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers stored events at least once, with a task for each. The tasks all run on one loop, so the
 * limit for each host needs no lock. Other loops hand events over with {@link #add}.
 *
 * <p>An attempt has 10 s to get a 2xx. The pause after a failure doubles from 1 s up to an hour,
 * and an event fails after 20 attempts. Each host gets 4 requests at a time. Events may arrive in
 * any order. After a crash or a lost answer one may arrive twice, with the same {@code Webhook-Id}
 * header.
 */
final class Deliveries {
  static final int PER_HOST = 4;
  static final int ATTEMPTS = 20;
  private static final int MOST_PENDING = 10_000;
  private static final Duration TIME_LIMIT = Duration.ofSeconds(10);
  private static final long LONGEST_PAUSE_SECONDS = 3_600;
  private static final Logger LOG = LoggerFactory.getLogger(Deliveries.class);

  /** It is forgotten with its last event. */
  private static final class Host {
    final AsyncSemaphore slots = new AsyncSemaphore(PER_HOST);
    int events;
  }

  private final SharedQueue<Event> arrivals = new SharedQueue<>(100);
  private final AtomicInteger pending = new AtomicInteger();
  private final Map<String, Host> hosts = new HashMap<>();
  private final Queue<Event> leftOver;
  private final EventStore store;
  private final Handler client;
  private final Feed feed;
  private final MeterRegistry meters;

  /** Suspends to read what an earlier run left pending. Store no event until it has returned. */
  Deliveries(EventStore store, Handler client, Feed feed, MeterRegistry meters)
      throws SQLException {
    this.store = store;
    this.client = client;
    this.feed = feed;
    this.meters = meters;
    leftOver = new ArrayDeque<>(store.pending());
    pending.set(leftOver.size());
    meters.gauge("gateway.pending", pending);
  }

  /** From any thread. */
  boolean isFull() {
    return pending.get() >= MOST_PENDING;
  }

  /** From a task of any loop. */
  void add(Event event) {
    pending.incrementAndGet();
    arrivals.put(event);
  }

  /** Suspends until cancelled, and then until the attempts that are under way have ended. */
  void run() {
    TaskGroup.run(
        group -> {
          while (true) {
            Event event = leftOver.isEmpty() ? arrivals.take() : leftOver.remove();
            group.spawn("event " + event.id(), () -> deliver(event));
          }
        });
  }

  private void deliver(Event event) throws Exception {
    String name = event.url().getHost().toLowerCase(Locale.ROOT);
    Host host = hosts.computeIfAbsent(name, absent -> new Host());
    host.events++;
    try {
      event = attemptInTurn(host, event);
      while (event.status() == Status.PENDING) {
        long seconds = 1L << Math.max(0, event.attempts() - 1);
        Async.sleep(Duration.ofSeconds(Math.min(seconds, LONGEST_PAUSE_SECONDS)));
        event = attemptInTurn(host, event);
      }
    } finally {
      pending.decrementAndGet();
      if (--host.events == 0) {
        hosts.remove(name);
      }
    }
  }

  /** A stop waits for the attempt and its record, so that a restart does not repeat it. */
  private Event attemptInTurn(Host host, Event event) throws Exception {
    try {
      return host.slots.withPermit(() -> Async.uncancellable(() -> attempt(event)));
    } catch (SQLException e) {
      LOG.warn("Event {} waits for the database: {}", event.id(), e.getMessage());
      return event;
    }
  }

  private Event attempt(Event event) throws Exception {
    Status ifRefused = event.attempts() + 1 < ATTEMPTS ? Status.PENDING : Status.FAILED;
    Event next = event.afterAttempt(post(event) ? Status.DELIVERED : ifRefused);
    store.save(next);
    meters.counter("gateway.attempts", "status", next.status().name()).increment();
    feed.publish(Api.json(next));
    return next;
  }

  private boolean post(Event event) throws Exception {
    Request request =
        Request.of("POST", event.url().toString())
            .withHeader("Content-Type", "application/json")
            .withHeader("Webhook-Id", Long.toString(event.id()))
            .withBody(store.payload(event));
    try (Response response = Async.timeout(TIME_LIMIT, () -> client.handle(request))) {
      return response.status() / 100 == 2;
    } catch (IOException | TimeoutException | IllegalArgumentException e) {
      LOG.info("Event {}: {}", event.id(), e.toString());
      return false;
    }
  }
}
