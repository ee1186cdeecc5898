package io.dueloop;

import io.dueloop.internal.Frames;
import io.dueloop.internal.Log;
import io.dueloop.internal.Nanos;
import io.dueloop.internal.Origin;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Debug mode's stopwatch: it warns of each callback that held the loop for too long. */
final class SlowCallbacks {
  private final Engine engine;
  private final long thresholdNanos;

  SlowCallbacks(Engine engine, long thresholdNanos) {
    this.engine = engine;
    this.thresholdNanos = thresholdNanos;
  }

  void runTimed(Runnable entry) {
    Origin origin = Origin.of(entry); // Beforehand, since a callback may cancel its own handle.
    long started = System.nanoTime();
    try {
      entry.run();
    } catch (Throwable error) {
      engine.failures.callbackThrew(origin, error);
    }
    long took = System.nanoTime() - started;
    if (took > thresholdNanos) {
      Log.warning(
          origin.name()
              + " blocked "
              + engine
              + " for "
              + Nanos.text(took)
              + ". "
              + delayedTimers()
              + Frames.section("scheduled:", origin.scheduledAt()));
    }
  }

  private String delayedTimers() {
    long now = engine.time.now();
    List<Timer> delayed = new ArrayList<>();
    engine.timers.forEachDue(now, delayed::add);
    for (int position = engine.ready.head(); position != engine.ready.tail(); position++) {
      if (engine.ready.get(position) instanceof Timer timer && timer.isDue()) {
        delayed.add(timer);
      }
    }
    if (delayed.isEmpty()) {
      return "No timer was delayed.";
    }
    String lateness = Nanos.text(Nanos.since(Collections.min(delayed).when(), now));
    return delayed.size() == 1
        ? "1 timer behind it runs " + lateness + " late."
        : delayed.size() + " timers behind it run up to " + lateness + " late.";
  }
}
