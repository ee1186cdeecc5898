package io.dueloop.trace;

import io.dueloop.EventLoop;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.util.Require;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A recording of what a loop does: each callback, each step of a task, and each wait, on the loop's
 * clock, be that real or virtual. When it is full, the oldest events make room.
 *
 * <pre>{@code
 * try (Timeline timeline = Timeline.record(loop)) {
 *   loop.runUntilIdle();
 *   timeline.writeHtml(Path.of("timeline.html"));
 * }
 * }</pre>
 *
 * <p>Any thread may call it, even while the loop runs or is blocked. An event appears once it has
 * ended. Nothing here suspends, so on the loop, writing is a blocking call.
 */
public final class Timeline implements AutoCloseable {
  private static final int DEFAULT_CAPACITY = 100_000;

  private final EventLoop loop;
  private final Recorder recorder;

  private Timeline(EventLoop loop, Recorder recorder) {
    this.loop = loop;
    this.recorder = recorder;
  }

  /** {@link #record(EventLoop, int)} with room for 100,000 events. */
  public static Timeline record(EventLoop loop) {
    return record(loop, DEFAULT_CAPACITY);
  }

  /**
   * Starts to record, from the loop's next callback on.
   *
   * @param capacity how many events are kept, at some 200 bytes each
   * @throws IllegalStateException if another timeline is recording this loop
   */
  public static Timeline record(EventLoop loop, int capacity) {
    Engine engine = Engine.of(loop);
    Recorder recorder =
        new Recorder(
            loop.name(),
            engine.hasVirtualClock(),
            loop.time(),
            Require.atLeast(1, capacity, "capacity"));
    if (!engine.iteration.replaceTraceSink(null, recorder)) {
      throw new IllegalStateException(
          "A timeline is already recording " + loop + ". Close that one first.");
    }
    return new Timeline(loop, recorder);
  }

  /**
   * Writes what is recorded so far as one HTML page that needs nothing else.
   *
   * <p>100,000 events make a page of about 14 MB. A timer that was set for the past is shown as
   * late from its deadline.
   */
  public void writeHtml(Path file) throws IOException {
    Recording recording = recorder.snapshot();
    try (Writer out = Files.newBufferedWriter(Require.given(file, "file"))) {
      Page.write(recording, out);
    }
  }

  /** Writes what is recorded so far in the Trace Event format, which Perfetto opens. */
  public void writeTraceJson(Path file) throws IOException {
    Recording recording = recorder.snapshot();
    try (Writer out = Files.newBufferedWriter(Require.given(file, "file"))) {
      new TraceJson(out).write(recording, true);
    }
  }

  /** Stops recording. What was recorded can still be written. Closing again does no harm. */
  @Override
  public void close() {
    Engine.of(loop).iteration.replaceTraceSink(recorder, null);
  }
}
