package io.dueloop.internal.watchdog;

import io.dueloop.internal.job.Origin;
import java.util.stream.Collectors;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/**
 * Events for JDK Flight Recorder. Their classes are slow to load, so that waits until it is in use.
 */
@SuppressWarnings("UnusedVariable") // The recorder reads the fields.
final class FlightEvents {
  private FlightEvents() {}

  static void stall(String loop, StallRecord stall) {
    if (FlightRecorder.isInitialized()) {
      StallEvent event = new StallEvent();
      event.loop = loop;
      event.culprit = stall.culprit().name();
      event.blockedFor = stall.duration().toNanos();
      event.stack =
          stall.culprit().stack().stream().map(Object::toString).collect(Collectors.joining("\n"));
      event.delayedTimers = stall.overdue().timers();
      event.worstLateness = stall.overdue().worst().toNanos();
      event.commit();
    }
  }

  static void lateTimer(String loop, Runnable timer, long latenessNanos) {
    if (FlightRecorder.isInitialized()) {
      LateTimerEvent event = new LateTimerEvent();
      event.loop = loop;
      event.timer = Origin.of(timer).name();
      event.lateness = latenessNanos;
      event.commit();
    }
  }

  @Name("io.dueloop.Stall")
  @Label("Loop Stall")
  @Category("Dueloop")
  @StackTrace(false)
  @Description("One callback or task kept an event loop for too long. Recorded as it ends.")
  private static final class StallEvent extends Event {
    @Label("Loop")
    String loop = "";

    @Label("Culprit")
    String culprit = "";

    @Label("Blocked For")
    @Timespan
    long blockedFor;

    @Label("Stack")
    String stack = "";

    @Label("Delayed Timers")
    int delayedTimers;

    @Label("Worst Lateness")
    @Timespan
    long worstLateness;
  }

  @Name("io.dueloop.LateTimer")
  @Label("Late Timer")
  @Category("Dueloop")
  @StackTrace(false)
  @Description("The latest timer of an iteration, if it was 10 ms late or more.")
  private static final class LateTimerEvent extends Event {
    @Label("Loop")
    String loop = "";

    @Label("Timer")
    String timer = "";

    @Label("Lateness")
    @Timespan
    long lateness;
  }
}
