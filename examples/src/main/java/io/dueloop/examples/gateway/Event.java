package io.dueloop.examples.gateway;

import java.net.URI;

/** What the API and the feed show of an event. Its payload stays in the {@link EventStore}. */
record Event(long id, URI url, Status status, int attempts) {
  enum Status {
    PENDING,
    DELIVERED,
    FAILED
  }

  Event afterAttempt(Status next) {
    return new Event(id, url, next, attempts + 1);
  }
}
