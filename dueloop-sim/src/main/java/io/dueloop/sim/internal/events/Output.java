package io.dueloop.sim.internal.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The latest lines that each host of a run has printed. They are in no digest, since they often
 * tell of the real machine, or of what happens once in a JVM.
 */
public final class Output {
  private static final int MOST_LINES_OF_A_HOST = 5_000;
  private static final int MOST_BYTES_OF_A_LINE = 500;

  /** It is kept from its first byte on, so that one which is never ended shows too. */
  static final class Line {
    final EventLog.Place place;
    private final long number;
    private final String host;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    private Line(EventLog.Place place, long number, String host) {
      this.place = place;
      this.number = number;
      this.host = host;
    }

    LogEntry entry() {
      String text = bytes.toString(UTF_8).stripTrailing().replace("\t", "  ");
      return new LogEntry(
          place.time(),
          LogEntry.Type.OUTPUT,
          host,
          "prints:",
          bytes.size() == MOST_BYTES_OF_A_LINE ? text + "..." : text,
          0,
          -1,
          new byte[0],
          Message.UNRECORDED);
    }
  }

  private final EventLog eventLog;
  private final Map<String, Deque<Line>> byHost = new HashMap<>();
  private long count;

  Output(EventLog eventLog) {
    this.eventLog = eventLog;
  }

  /** A standard stream of a host. Each line also goes to {@code echo}, if given, as it ends. */
  public OutputStream open(String host, @Nullable Consumer<LogEntry> echo) {
    if (echo == null && !eventLog.isRecorded()) {
      return OutputStream.nullOutputStream();
    }
    return new OutputStream() {
      private @Nullable Line line;

      @Override
      public void write(int b) {
        if (!eventLog.isOpen()) {
          return;
        }
        if (line == null) {
          line = begin(host);
        }
        if (b == '\n') {
          if (echo != null) {
            echo.accept(line.entry());
          }
          line = null;
        } else if (line.bytes.size() < MOST_BYTES_OF_A_LINE) {
          line.bytes.write(b);
        }
      }
    };
  }

  private Line begin(String host) {
    Deque<Line> lines = byHost.computeIfAbsent(host, name -> new ArrayDeque<>());
    if (lines.size() == MOST_LINES_OF_A_HOST) {
      lines.remove();
    }
    Line line = new Line(eventLog.place(), count++, host);
    lines.add(line);
    return line;
  }

  /** Oldest first. */
  List<Line> lines() {
    List<Line> all = new ArrayList<>();
    byHost.values().forEach(all::addAll);
    all.sort(Comparator.comparingLong(line -> line.number));
    return all;
  }
}
