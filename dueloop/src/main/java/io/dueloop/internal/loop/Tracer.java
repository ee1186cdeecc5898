package io.dueloop.internal.loop;

import io.dueloop.Handle;
import io.dueloop.internal.job.Job;
import io.dueloop.internal.job.Origin;
import io.dueloop.internal.job.TaskStep;
import io.dueloop.internal.job.TraceSink;
import io.dueloop.internal.timer.TimerEntry;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.watchdog.StallRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Times callbacks and waits for a {@link TraceSink}. */
final class Tracer {
  final TraceSink sink;
  private final LoopTime time;

  /**
   * Taken beforehand, since a callback may cancel or move its own handle. Null for one that is
   * cancelled.
   */
  private @Nullable Origin origin;

  private long deadline;
  private long start;
  private boolean waiting;

  Tracer(LoopTime time, TraceSink sink) {
    this.time = time;
    this.sink = sink;
  }

  void beginWait() {
    waiting = true;
    start = time.now();
  }

  void endWait() {
    long end = time.now();
    if (waiting && end > start) {
      sink.note(new TraceSink.Wait(start, end));
    }
    waiting = false;
  }

  void begin(Runnable entry) {
    endWait();
    boolean spent =
        entry instanceof TimerEntry timer
            ? !timer.isDue()
            : entry instanceof Job && entry instanceof Handle handle && handle.isCancelled();
    origin = spent ? null : Origin.of(entry);
    deadline = entry instanceof TimerEntry timer ? timer.when() : Nanos.NEVER;
    start = time.now();
  }

  void end(@Nullable StallRecord stall) {
    if (origin == null) {
      return;
    }
    TaskStep step = origin.subject() instanceof TaskStep task ? task : null;
    String name =
        step != null ? step.taskName() : stall != null ? stall.culprit().name() : origin.name();
    origin = null;
    sink.note(
        new TraceSink.Run(
            name,
            step == null ? 0 : step.taskId(),
            step == null ? null : step.awaiting(),
            start,
            time.now(),
            deadline,
            stall == null ? 0 : stall.duration().toNanos(),
            stall == null ? List.of() : stall.culprit().stack()));
  }
}
