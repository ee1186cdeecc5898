package io.dueloop.sim.internal.report;

import static io.dueloop.internal.page.Json.micros;
import static io.dueloop.internal.page.Json.quote;

import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.internal.events.EventLog;
import io.dueloop.sim.internal.events.LogEntry;
import io.dueloop.sim.internal.events.Message;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.fault.Strength;
import io.dueloop.sim.internal.history.NotLinearizableError;
import io.dueloop.sim.internal.history.Operation;
import io.dueloop.sim.internal.run.Outcome;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Writes a run for the diagram's {@code model.js}. Times are in microseconds. */
final class DiagramJson {
  private final Writer out;

  DiagramJson(Writer out) {
    this.out = out;
  }

  void write(String headline, String details, Outcome outcome) throws IOException {
    EventLog eventLog = outcome.eventLog();
    String failedHost = eventLog.failedHost();
    out.write("{\"headline\":" + quote(headline) + ",\"details\":" + quote(details));
    out.write(",\"token\":" + quote(outcome.token().toString()));
    out.write(",\"end\":" + micros(outcome.time()) + ",\"truncated\":" + eventLog.isTruncated());
    out.write(",\"failedHost\":" + (failedHost == null ? "null" : host(failedHost)));
    out.write(",\"faults\":" + array(outcome.begun(), fault -> fault(fault, outcome)));
    out.write(",\"operations\":" + operations(outcome));
    out.write(",\"events\":[");
    String separator = "\n";
    for (LogEntry event : eventLog.entries()) {
      // A receipt is drawn as the head of its arrow.
      if (event.type() != LogEntry.Type.RECEIPT) {
        out.write(separator + event(event));
        separator = ",\n";
      }
    }
    out.write("]}");
  }

  private static String fault(FaultSpec fault, Outcome outcome) {
    return "{\"kind\":"
        + quote(fault.kind().name())
        + ",\"crash\":"
        + FaultSpec.isCrash(fault.kind())
        + ",\"hosts\":"
        + array(fault.hosts(), DiagramJson::host)
        + ",\"farSide\":"
        + array(fault.farSide(), DiagramJson::host)
        + ",\"time\":"
        + micros(fault.start())
        + ",\"end\":"
        + micros(Math.min(outcome.time(), Nanos.plus(fault.start(), fault.length())))
        + ",\"text\":"
        + quote(Strength.describe(outcome.seed(), fault))
        + "}";
  }

  /** Those that no order explains, of the first history that has failed. */
  private static String operations(Outcome outcome) {
    return outcome.failures().stream()
        .flatMap(failure -> failure.verdict().thrown())
        .filter(NotLinearizableError.class::isInstance)
        .map(NotLinearizableError.class::cast)
        .findFirst()
        .map(
            error ->
                array(
                    error.operations.stream().filter(each -> each.call().nanos() >= 0).toList(),
                    each -> operation(each, each.call().equals(error.unexplained.call()), outcome)))
        .orElse("[]");
  }

  private static String operation(Operation operation, boolean isUnexplained, Outcome outcome) {
    Operation.Moment end = operation.end();
    return "{\"host\":"
        + host(operation.call().host())
        + ",\"time\":"
        + micros(operation.call().nanos())
        + ",\"end\":"
        + micros(end == null || end.nanos() < 0 ? outcome.time() : end.nanos())
        + ",\"verdict\":"
        + quote(isUnexplained ? "UNEXPLAINED" : end == null ? "UNKNOWN" : "OK")
        + ",\"label\":"
        + quote(operation.label())
        + ",\"text\":"
        + quote(operation.toString())
        + "}";
  }

  private static String event(LogEntry event) {
    List<Message.Packet> packets = event.message().packets();
    return "{\"time\":"
        + micros(event.time())
        + ",\"type\":"
        + quote(type(event))
        + ",\"host\":"
        + host(event.host())
        + ",\"text\":"
        + quote(event.fullSentence())
        + ",\"label\":"
        + quote(label(event))
        + (packets.isEmpty()
            ? ""
            : ",\"to\":"
                + host(event.object())
                + ",\"packets\":"
                + array(packets, DiagramJson::packet))
        + "}";
  }

  /** An exit, and the loss of data or of a connection, stand out from the events with no type. */
  private static String type(LogEntry event) {
    if (event.type() == LogEntry.Type.OUTPUT) {
      return LogEntry.Type.NOTE.name();
    }
    boolean isLoss = event.type() == LogEntry.Type.OTHER && event.verb().startsWith("loses");
    return isLoss ? "LOSS" : Excerpt.isExit(event) ? "EXIT" : event.type().name();
  }

  private static String label(LogEntry event) {
    return switch (event.type()) {
      case DATA -> event.message().packets().isEmpty() ? action(event) : content(event);
      case NOTE, OUTPUT -> LogEntry.oneLine(event.object());
      case CONTROL, BOOT -> event.verb().replaceFirst(" to$", "");
      case RECEIPT, DIAGNOSTIC, FAILURE, MISHAP, OTHER -> action(event);
    };
  }

  /** The sentence without its host, which the lane tells. */
  private static String action(LogEntry event) {
    return LogEntry.oneLine(event.verb() + " " + event.object()).strip();
  }

  private static String content(LogEntry event) {
    return event.start().length == 0 ? event.size() + " bytes" : event.preview();
  }

  private static String packet(Message.Packet packet) {
    return "["
        + micros(packet.departure())
        + ","
        + micros(packet.end())
        + ","
        + quote(packet.fate().name())
        + ","
        + packet.wasHeld()
        + "]";
  }

  private static String host(String name) {
    return quote(LogEntry.oneLine(name));
  }

  private static <T> String array(List<T> items, Function<T, String> json) {
    return items.stream().map(json).collect(Collectors.joining(",", "[", "]"));
  }
}
