package io.dueloop.sim.internal.events;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The mishaps of one run. A link or a host draws each from the seed, and then asks here whether it
 * happens. So a failure can name them, and shrinking can take one away without shifting the other
 * draws.
 */
public final class Mishaps {
  /**
   * A mishap that has happened.
   *
   * @param effect such as "adds 4 ms"
   */
  public record Happened(Mishap mishap, long time, String effect) {
    private String sentence() {
      return mishap.kind()
          + LogEntry.oneLine(
              mishap.kind() == Mishap.Kind.BUGGIFY
                  ? " at \"" + mishap.to() + "\" on " + mishap.from()
                  : mishap.from().equals(mishap.to())
                      ? " on " + mishap.from()
                      : " from " + mishap.from() + " to " + mishap.to())
          + ", which "
          + effect;
    }

    @Override
    public String toString() {
      return sentence() + (mishap.kind().lasts ? ", from " : ", at ") + LogEntry.seconds(time);
    }
  }

  /** The mishaps of one kind on one link. */
  public final class Source {
    private final Mishap.Kind kind;
    private final String from;
    private final String to;
    private int drawn;
    private boolean happens;

    private Source(Mishap.Kind kind, String from, String to) {
      this.kind = kind;
      this.from = from;
      this.to = to;
    }

    /** The seed has drawn one. Returns false if shrinking has taken it away. */
    public boolean happens(String effect) {
      if (drawn == 0 || !kind.lasts) {
        happens = admit(new Mishap(kind, from, to, ++drawn), effect);
      }
      return happens;
    }
  }

  private final EventLog eventLog;
  private final @Nullable Set<Mishap> allowed;
  private final List<Happened> happened = new ArrayList<>();

  /** With null for {@code allowed}, all that the seed draws happen. */
  public Mishaps(EventLog eventLog, @Nullable List<Mishap> allowed) {
    this.eventLog = eventLog;
    this.allowed = allowed == null ? null : Set.copyOf(allowed);
  }

  public Source source(Mishap.Kind kind, String from, String to) {
    return new Source(kind, from, to);
  }

  private boolean admit(Mishap mishap, String effect) {
    if (!eventLog.isOpen() || (allowed != null && !allowed.contains(mishap))) {
      return false;
    }
    Happened now = new Happened(mishap, eventLog.now(), effect);
    happened.add(now);
    if (eventLog.isRecorded()) {
      eventLog.annotate(
          eventLog.place(), LogEntry.Type.MISHAP, mishap.from(), "meets", now.sentence());
    }
    return true;
  }

  /** Oldest first. */
  public List<Happened> happened() {
    return happened;
  }

  /** What to allow in order to repeat this run. Null if nothing was taken away. */
  public @Nullable List<Mishap> toRepeat() {
    return allowed == null ? null : happened.stream().map(Happened::mishap).toList();
  }
}
