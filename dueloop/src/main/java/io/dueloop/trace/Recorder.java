package io.dueloop.trace;

import io.dueloop.internal.job.TraceSink;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Keeps a loop's latest events. The loop adds to it, and any thread may take a snapshot. */
final class Recorder implements TraceSink {
  private final String loop;
  private final boolean virtualClock;
  private final int capacity;
  private final Deque<Event> events = new ArrayDeque<>();
  private long since;
  private long dropped;

  Recorder(String loop, boolean virtualClock, long since, int capacity) {
    this.loop = loop;
    this.virtualClock = virtualClock;
    this.since = since;
    this.capacity = capacity;
  }

  @Override
  public synchronized void note(Event event) {
    if (event instanceof Wait && events.peekLast() instanceof Wait earlier) {
      events.removeLast(); // The loop woke for its own upkeep, and ran nothing.
      events.add(new Wait(earlier.start(), event.end()));
      return;
    }
    if (events.size() == capacity) {
      since = events.remove().end();
      dropped++;
    }
    events.add(event);
  }

  synchronized Recording snapshot() {
    return new Recording(loop, virtualClock, since, dropped, List.copyOf(events));
  }
}
