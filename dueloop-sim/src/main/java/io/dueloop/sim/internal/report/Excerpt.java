package io.dueloop.sim.internal.report;

import io.dueloop.sim.internal.events.LogEntry;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The events that a failure's message shows: those around each <em>landmark</em>, which is the
 * start or end of a fault, a mishap, an exit or a failure, and the last ones. Repeats are folded
 * first, so that retries do not crowd out what led to them.
 *
 * @param earlier the lines up to the last gap
 * @param last the lines from there to the end
 * @param printed each host's last lines of output, which are apart so that they crowd out nothing
 */
record Excerpt(List<String> earlier, List<String> last, List<String> printed) {
  private static final int PRINTED_LINES_OF_A_HOST = 10;
  private static final int LINES_BEFORE = 4;
  private static final int LINES_AFTER = 6;
  private static final int LAST_LINES = 15;
  private static final int MOST_LANDMARKS_OF_A_TYPE = 24;
  private static final int FEWEST_FOLDED = 4;
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  /** It stands for {@code count} events from {@code first} on. */
  private record Line(LogEntry first, int count) {
    @Override
    public String toString() {
      return count == 1
          ? first.toString()
          : "... " + count + " events that repeat earlier ones, but for their numbers";
    }
  }

  static Excerpt of(List<LogEntry> events) {
    List<Line> lines =
        fold(events.stream().filter(event -> event.type() != LogEntry.Type.OUTPUT).toList());
    BitSet shown = choose(lines);
    List<String> earlier = new ArrayList<>();
    List<String> last = new ArrayList<>();
    for (int from = shown.nextSetBit(0); from >= 0; ) {
      int to = shown.nextClearBit(from);
      int next = shown.nextSetBit(to);
      lines.subList(from, to).forEach(line -> (next < 0 ? last : earlier).add(line.toString()));
      if (next >= 0) {
        int left = lines.subList(to, next).stream().mapToInt(Line::count).sum();
        earlier.add("... " + left + " more events");
      }
      from = next;
    }
    return new Excerpt(earlier, last, lastPrinted(events));
  }

  private static List<String> lastPrinted(List<LogEntry> events) {
    List<String> printed = new ArrayList<>();
    Map<String, Integer> counts = new HashMap<>();
    for (int i = events.size() - 1; i >= 0; i--) {
      LogEntry event = events.get(i);
      if (event.type() == LogEntry.Type.OUTPUT
          && counts.merge(event.host(), 1, Integer::sum) <= PRINTED_LINES_OF_A_HOST) {
        printed.add(0, event.toString());
      }
    }
    return printed;
  }

  static boolean isExit(LogEntry event) {
    return event.type() == LogEntry.Type.OTHER && event.verb().equals("exits");
  }

  private static boolean isLandmark(LogEntry event) {
    return event.host().isEmpty()
        || isExit(event)
        || event.type() == LogEntry.Type.FAILURE
        || event.type() == LogEntry.Type.MISHAP;
  }

  private static BitSet choose(List<Line> lines) {
    BitSet shown = new BitSet();
    shown.set(Math.max(0, lines.size() - LAST_LINES), lines.size());
    Map<String, Integer> landmarks = new HashMap<>();
    for (int i = 0; i < lines.size(); i++) {
      LogEntry event = lines.get(i).first();
      if (isLandmark(event)
          && landmarks.merge(isExit(event) ? event.verb() : event.type().name(), 1, Integer::sum)
              <= MOST_LANDMARKS_OF_A_TYPE) {
        shown.set(Math.max(0, i - LINES_BEFORE), Math.min(lines.size(), i + 1 + LINES_AFTER));
      }
    }
    for (int i = 1; i < lines.size(); i++) {
      if (shown.get(i - 1) && shown.get(i + 1)) {
        shown.set(i); // A gap would take a line too.
      }
    }
    return shown;
  }

  /** An event is a repeat if one like it has happened since the last landmark. */
  private static List<Line> fold(List<LogEntry> events) {
    List<Line> lines = new ArrayList<>();
    List<LogEntry> repeats = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (LogEntry event : events) {
      if (isLandmark(event)) {
        seen = new HashSet<>();
      }
      if (seen.add(NUMBER.matcher(event.sentence()).replaceAll("0"))) {
        addRepeats(repeats, lines);
        repeats.clear();
        lines.add(new Line(event, 1));
      } else {
        repeats.add(event);
      }
    }
    addRepeats(repeats, lines);
    return lines;
  }

  /** Keeps as many of the last ones as still add something, and folds the rest. */
  private static void addRepeats(List<LogEntry> repeats, List<Line> lines) {
    Set<List<String>> kept = new HashSet<>();
    int folded = repeats.size();
    for (int i = repeats.size() - 1; i >= Math.max(0, repeats.size() - LAST_LINES); i--) {
      if (kept.add(content(repeats.get(i)))) {
        folded = i;
      }
    }
    if (folded < FEWEST_FOLDED) {
      folded = 0;
    } else {
      lines.add(new Line(repeats.get(0), folded));
    }
    repeats.subList(folded, repeats.size()).forEach(event -> lines.add(new Line(event, 1)));
  }

  /** Without the port, since each retry has a new one. A note's numbers count for nothing too. */
  private static List<String> content(LogEntry event) {
    return List.of(
        event.host(),
        event.verb(),
        event.type() == LogEntry.Type.NOTE
            ? NUMBER.matcher(event.object()).replaceAll("0")
            : event.object(),
        event.preview());
  }
}
