package io.dueloop.sim.internal.events;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What has happened in one run. Every run keeps a digest of it. A run that is <em>recorded</em>
 * also keeps the entries, and may be <em>checked</em> against an earlier recording as it goes, so
 * that the first entry that differs is caught with the stack that caused it.
 */
public final class EventLog {
  private static final int MOST_ENTRIES = 200_000;
  private static final int MOST_HASHES = 1 << 23;
  private static final int BYTES_KEPT = 48;
  private static final byte[] NO_BYTES = {};

  /**
   * Where two runs part. It has neither entry if they differ only in what is {@linkplain
   * #addUnlisted unlisted}, or in entries that were not kept.
   *
   * @param before the earlier run's entry; null if that had ended, or the entry was not kept
   * @param now this run's entry; null if it has ended
   */
  public record Difference(
      @Nullable LogEntry before, @Nullable LogEntry now, List<StackTraceElement> stack) {}

  /** A point among the events: after {@code index} entries. */
  public record Place(long time, long index) implements Comparable<Place> {
    @Override
    public int compareTo(Place other) {
      return time != other.time ? Long.compare(time, other.time) : Long.compare(index, other.index);
    }
  }

  /** An entry that explains the others, and is neither digested nor checked. */
  private record Annotation(Place place, LogEntry entry) {}

  private final List<Annotation> annotations = new ArrayList<>();
  private final Output output = new Output(this);
  private final EventQueue clock;
  private final boolean recorded;
  private final @Nullable EventLog earlier;
  private final Deque<LogEntry> entries = new ArrayDeque<>();
  private final CRC32C checksum = new CRC32C();
  private long[] hashes = {};
  private long count;
  private long digest;
  private long unlisted;
  private boolean closed;
  private @Nullable String failedHost;
  private @Nullable Difference difference;

  /** With an {@code earlier} event log, both must be recorded. */
  public EventLog(EventQueue clock, boolean recorded, @Nullable EventLog earlier) {
    this.clock = clock;
    this.recorded = recorded;
    this.earlier = earlier;
  }

  public void add(String host, String verb, String object) {
    add(host, verb, object, 0);
  }

  public void add(String host, String verb, String object, int port) {
    add(LogEntry.Type.OTHER, host, verb, object, port);
  }

  /** For an entry with no bytes. */
  public Message add(LogEntry.Type type, String host, String verb, String object, int port) {
    return add(type, host, verb, object, port, -1, NO_BYTES);
  }

  public Message addBytes(String host, String verb, String object, int port, byte[] bytes) {
    return add(LogEntry.Type.DATA, host, verb, object, port, bytes.length, bytes);
  }

  /** TLS's bytes, and even their number, differ from run to run, so they stay out of the digest. */
  public Message addEncrypted(String host, String verb, String object, int port, int size) {
    return add(LogEntry.Type.DATA, host, verb, object, port, size, NO_BYTES);
  }

  /** See {@link LogEntry.Type#DIAGNOSTIC}. */
  public void addDiagnostic(String host, String verb, ByteBuffer data) {
    if (recorded) {
      byte[] bytes = new byte[data.remaining()];
      data.get(data.position(), bytes);
      add(LogEntry.Type.DIAGNOSTIC, host, verb, "", 0, bytes.length, bytes);
    }
  }

  /** Adds something to the digest alone. */
  public void addUnlisted(long what) {
    if (!closed) {
      digest = Draws.mix(digest, Draws.mix(clock.now(), what));
      unlisted++;
    }
  }

  /** How many things were added to the digest alone. */
  public long unlisted() {
    return unlisted;
  }

  private Message add(
      LogEntry.Type type,
      String host,
      String verb,
      String object,
      int port,
      int size,
      byte[] bytes) {
    if (closed) {
      return Message.UNRECORDED;
    }
    checksum.reset();
    checksum.update(bytes);
    long hash = Draws.mix(clock.now(), (long) host.hashCode() << 32 ^ verb.hashCode());
    hash = Draws.mix(hash, (long) object.hashCode() << 32 ^ checksum.getValue()) + port;
    if (type != LogEntry.Type.DIAGNOSTIC) {
      digest = Draws.mix(digest, hash);
    }
    if (!recorded) {
      return Message.UNRECORDED;
    }
    Message message =
        type == LogEntry.Type.DATA || type == LogEntry.Type.CONTROL
            ? new Message(this)
            : Message.UNRECORDED;
    byte[] start = Arrays.copyOf(bytes, Math.min(bytes.length, BYTES_KEPT));
    record(new LogEntry(clock.now(), type, host, verb, object, port, size, start, message), hash);
    return message;
  }

  private void record(LogEntry entry, long hash) {
    if (earlier != null && difference == null && count < MOST_HASHES && !earlier.has(count, hash)) {
      difference =
          new Difference(earlier.entry(count), entry, List.of(new Throwable().getStackTrace()));
    }
    if (count < MOST_HASHES) {
      if (count == hashes.length) {
        hashes = Arrays.copyOf(hashes, 2 * hashes.length + 64);
      }
      hashes[(int) count] = hash;
    }
    count++;
    if (entries.size() == MOST_ENTRIES) {
      entries.remove();
    }
    entries.add(entry);
  }

  /** Where the next entry will go. */
  public Place place() {
    return new Place(clock.now(), count);
  }

  /** Adds an entry that is in no digest, at a place that may lie in the past. */
  public void annotate(Place place, LogEntry.Type type, String host, String verb, String object) {
    LogEntry entry =
        new LogEntry(place.time(), type, host, verb, object, 0, -1, NO_BYTES, Message.UNRECORDED);
    annotations.add(new Annotation(place, entry));
  }

  public Output output() {
    return output;
  }

  public boolean isRecorded() {
    return recorded;
  }

  private boolean has(long index, long hash) {
    return index < count && hashes[(int) index] == hash;
  }

  private @Nullable LogEntry entry(long index) {
    long skip = index - (count - entries.size());
    return skip < 0 ? null : entries.stream().skip(skip).findFirst().orElse(null);
  }

  /** The run has its verdict. What its clean-up does is no part of it. */
  public void close() {
    closed = true;
    if (earlier != null
        && difference == null
        && (count != earlier.count || digest != earlier.digest)) {
      difference = new Difference(earlier.entry(count), null, List.of());
    }
  }

  boolean isOpen() {
    return !closed;
  }

  long now() {
    return clock.now();
  }

  public void setFailedHost(String host) {
    failedHost = host;
  }

  /** The host of the earliest failure. Null if that has none, as with a deadlock. */
  public @Nullable String failedHost() {
    return failedHost;
  }

  /** Whether it has let its oldest entries go. */
  public boolean isTruncated() {
    return count > entries.size();
  }

  public long digest() {
    return digest;
  }

  /** Null if it has matched the earlier run, or had none. */
  public @Nullable Difference difference() {
    return difference;
  }

  /**
   * The latest 200,000 entries at most and all annotations, oldest first, and without the
   * diagnostic ones.
   */
  public List<LogEntry> entries() {
    List<Annotation> added = new ArrayList<>();
    output.lines().forEach(line -> added.add(new Annotation(line.place, line.entry())));
    added.addAll(annotations);
    added.sort(Comparator.comparing(Annotation::place));
    Deque<Annotation> waiting = new ArrayDeque<>(added);
    List<LogEntry> all = new ArrayList<>();
    long index = count - entries.size();
    for (LogEntry entry : entries) {
      while (!waiting.isEmpty() && waiting.element().place().index() <= index) {
        all.add(waiting.remove().entry());
      }
      if (entry.type() != LogEntry.Type.DIAGNOSTIC) {
        all.add(entry);
      }
      index++;
    }
    waiting.forEach(annotation -> all.add(annotation.entry()));
    return all;
  }
}
