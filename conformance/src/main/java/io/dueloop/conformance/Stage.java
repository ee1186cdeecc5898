package io.dueloop.conformance;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.VirtualClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** What the ops of one program share: the loop, the names that they bind, and the trace. */
final class Stage {
  final VirtualClock clock = new VirtualClock();
  final EventLoop loop = EventLoop.builder().clock(clock).exceptionHandler(this::handle).build();
  final SortedMap<String, Object> names = new TreeMap<>();
  private final List<Entry> trace = new ArrayList<>();
  private boolean ended;

  void bind(String name, Object thing) {
    if (names.putIfAbsent(name, thing) != null) {
      throw new IllegalArgumentException(name + " is bound twice");
    }
  }

  <T> T get(String name, Class<T> type) {
    Object thing = names.get(name);
    if (thing == null) {
      throw new IllegalArgumentException(name + " is not bound");
    }
    return type.cast(thing);
  }

  void log(String... words) {
    if (!ended) {
      trace.add(new Entry(TimeUnit.NANOSECONDS.toMillis(loop.time()), String.join(" ", words)));
    }
  }

  private void handle(LoopFailure failure) {
    log("handler", Outcomes.show(failure.error()));
  }

  /** Whether the trace is complete, so that what happens as the loop closes is off the record. */
  boolean hasEnded() {
    return ended;
  }

  List<Entry> end() {
    ended = true;
    loop.close(Duration.ZERO);
    return trace;
  }
}
