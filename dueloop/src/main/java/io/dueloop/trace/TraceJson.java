package io.dueloop.trace;

import static io.dueloop.internal.page.Json.micros;
import static io.dueloop.internal.page.Json.quote;

import io.dueloop.internal.job.TraceSink;
import io.dueloop.internal.util.Nanos;
import java.io.IOException;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/**
 * Writes a recording in the Trace Event format. It is all ASCII, with no character that HTML gives
 * a meaning to, so a page can embed it as it is.
 */
final class TraceJson {
  /** A timer that is later than this gets a span of its own. */
  private static final long NOTABLY_LATE_NANOS = Nanos.MILLI;

  private final Writer out;
  private final Map<Long, TraceSink.Run> suspended = new LinkedHashMap<>();
  private long spans;

  TraceJson(Writer out) {
    this.out = out;
  }

  /** Spans show a task's waits and a timer's lateness. The page works those out for itself. */
  void write(Recording recording, boolean withSpans) throws IOException {
    out.write("{\"otherData\":{\"loop\":" + quote(recording.loop()));
    out.write(",\"virtualClock\":" + recording.virtualClock());
    out.write(",\"since\":" + micros(recording.since()) + ",\"dropped\":" + recording.dropped());
    out.write("},\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":1,\"tid\":1,\"name\":\"thread_name\"");
    out.write(",\"args\":{\"name\":" + quote(recording.loop()) + "}}");
    long last = recording.since();
    for (TraceSink.Event event : recording.events()) {
      last = event.end();
      if (event instanceof TraceSink.Run run) {
        writeRun(run);
        if (withSpans) {
          writeSpans(run, recording.since());
        }
      } else {
        writeSlice("idle", "waiting", event, "");
      }
    }
    for (TraceSink.Run step : suspended.values()) {
      writeAwait(step, last);
    }
    out.write("\n]}\n");
  }

  private void writeRun(TraceSink.Run run) throws IOException {
    StringJoiner args = new StringJoiner(",", ",\"args\":{", "}").setEmptyValue("");
    if (run.isTimer()) {
      args.add("\"deadline\":" + micros(Math.max(0, run.deadline())));
    }
    if (run.taskId() != 0) {
      args.add("\"task\":" + run.taskId());
    }
    if (run.awaiting() != null) {
      args.add("\"awaits\":" + quote(run.awaiting()));
    }
    if (run.stallNanos() > 0) {
      args.add("\"stall\":" + micros(run.stallNanos()));
      args.add(
          run.stack().stream()
              .map(frame -> quote(frame.toString()))
              .collect(Collectors.joining(",", "\"stack\":[", "]")));
    }
    String kind = run.taskId() != 0 ? "task" : run.isTimer() ? "timer" : "callback";
    writeSlice(kind, run.name(), run, args.toString());
  }

  private void writeSpans(TraceSink.Run run, long since) throws IOException {
    long due = Math.max(run.deadline(), since);
    if (run.start() - due >= NOTABLY_LATE_NANOS) {
      writeSpan("late", "late: " + run.name(), due, run.start());
    }
    TraceSink.Run before = suspended.remove(run.taskId());
    if (before != null) {
      writeAwait(before, run.start());
    }
    if (run.awaiting() != null) {
      suspended.put(run.taskId(), run);
    }
  }

  private void writeAwait(TraceSink.Run step, long until) throws IOException {
    writeSpan("await", step.name(), step.end(), until);
  }

  private void writeSlice(String kind, String name, TraceSink.Event event, String args)
      throws IOException {
    writeEvent(
        'X', kind, name, event.start(), ",\"dur\":" + micros(event.end() - event.start()) + args);
  }

  private void writeSpan(String kind, String name, long from, long until) throws IOException {
    String id = ",\"id\":" + ++spans;
    writeEvent('b', kind, name, from, id);
    writeEvent('e', kind, name, until, id);
  }

  private void writeEvent(char phase, String kind, String name, long time, String more)
      throws IOException {
    out.write(
        ",\n{\"ph\":\"" + phase + "\",\"pid\":1,\"tid\":1,\"cat\":\"" + kind + "\",\"name\":");
    out.write(quote(name) + ",\"ts\":" + micros(time) + more + "}");
  }
}
