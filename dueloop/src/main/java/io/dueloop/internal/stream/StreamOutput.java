package io.dueloop.internal.stream;

import io.dueloop.internal.util.ByteQueue;
import io.dueloop.internal.util.SpareArrays;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.internal.wait.WaitQueue;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Promise;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes for tasks, to a {@link Sink}. A write waits its turn, and is then queued in one piece. A
 * file goes in many pieces, so it keeps the turn until the last.
 *
 * <p>One rule covers cancellation: a call has sent nothing, or else the sink fails. So a write that
 * fits within the high-water mark never waits once it is queued, and the next one waits instead.
 */
public final class StreamOutput {
  /** Writes are gathered up to the size of a TLS record. */
  private static final int COALESCE = 16 << 10;

  /**
   * After this many bytes with no pause, a writer yields, or a fast peer would let it hog the loop.
   */
  private static final int FAIR_SHARE = 256 << 10;

  private final Sink sink;
  private final ByteQueue gathered = new ByteQueue();
  private final Runnable pusher;

  /** The tasks that wait, in order. The first is woken whenever writing is not paused. */
  private final WaitQueue writers = new WaitQueue();

  /**
   * The calls of {@link #flush} that wait. Null while there are none, to keep an idle stream small.
   */
  private @Nullable List<Flush> flushes;

  /** The file that has the turn, and what its task awaits between two steps. */
  private @Nullable FileRegion file;

  private @Nullable Promise<Boolean> fileMayGoOn;

  /** The size of the last batch. The next is likely to be the same, and so need not grow. */
  private int lastGathered;

  private int sinceLastYield;
  private boolean pushPostponed;
  private boolean pushQueued;
  private boolean paused;
  private boolean shut;

  public StreamOutput(Sink sink) {
    this.sink = sink;
    this.pusher = sink.job(this::runPush);
  }

  /** For a stream that may carry bulk. */
  public void borrowFrom(SpareArrays spares) {
    gathered.borrowFrom(spares);
  }

  /** Lets the push that is queued, if any, wait for one more iteration. */
  public void postponePush() {
    pushPostponed = pushQueued;
  }

  private void runPush() {
    if (pushPostponed) {
      pushPostponed = false;
      sink.engine().enqueue(pusher);
      return;
    }
    pushQueued = false;
    sinceLastYield = 0;
    push();
    wake();
  }

  public void write(ByteBuffer data) throws IOException {
    awaitTurn();
    checkNotShut("write");
    int size = data.remaining();
    count(size);
    if (size > COALESCE) {
      pushBefore(data);
      if (data.hasRemaining()) {
        sink.send(data);
      }
    } else {
      if (size > COALESCE - gathered.size()) {
        push();
      }
      gathered.reserve(lastGathered);
      gathered.add(data);
    }
    pushSoon();
    if (paused && size > sink.highWaterMark()) {
      awaitDrained(size);
    }
    if (sink.failure() != null) {
      throw sink.stopped();
    }
  }

  /** Whether a write of this size would return without suspending. */
  public boolean canWriteAtOnce(int size) {
    return size <= sink.highWaterMark() && !isHeld() && writers.isEmpty();
  }

  private void awaitDrained(int size) throws IOException {
    try {
      awaitRoom(true);
    } catch (Throwable error) {
      cutShort(sink, "A write of " + size + " bytes was under way when " + why(error), error);
      throw error;
    }
    if (paused && sink.isClosing()) {
      throw sink.stopped();
    }
  }

  /** How an error ended a call, as the end of a sentence. */
  public static String why(Throwable error) {
    return error instanceof CancelledError ? "it was cancelled" : "it failed with " + error;
  }

  /** Fails a sink that has got only a part of what a call was to send. */
  public static void cutShort(Sink sink, String what, @Nullable Throwable cause) {
    if (!sink.isClosing()) {
      IOException failure = sink.newException(what + ", so nothing more can be written.");
      failure.initCause(cause);
      sink.cutShort(failure);
    }
  }

  private void checkNotShut(String method) throws IOException {
    if (shut) {
      throw sink.newException(method + " was called after shutdownOutput. Write everything first.");
    }
  }

  private void pushSoon() {
    if (!pushQueued) {
      pushQueued = true;
      sink.engine().enqueue(pusher);
    }
  }

  /** Suspends until the sink has all of the region. Other writers wait meanwhile. */
  public void sendFile(FileRegion region) throws IOException {
    awaitTurn();
    checkNotShut("sendFile");
    region.prepare();
    push();
    file = region;
    try {
      while (region.hasRemaining() && awaitRoomFor(region)) {
        count(region.sendSome());
        pushSoon();
      }
    } catch (Throwable error) {
      region.abandon(why(error), error);
      throw error;
    } finally {
      file = null;
      wake();
    }
    if (sink.isClosing()) {
      throw sink.stopped();
    }
  }

  /** Returns false if the sink is closing. */
  private boolean awaitRoomFor(FileRegion region) {
    while (isHeld(region)) {
      fileMayGoOn = new Promise<>();
      try {
        Awaits.awaitUnchecked(fileMayGoOn);
      } finally {
        fileMayGoOn = null;
      }
    }
    return !sink.isClosing();
  }

  /** The sink is about to be closed, which must not make a part of a file look like the whole. */
  public void abandonFile() {
    if (file != null) {
      file.abandon("the connection was closed", null);
    }
  }

  private void count(int written) {
    sinceLastYield = Math.min(FAIR_SHARE, sinceLastYield + Math.min(FAIR_SHARE, written));
    if (flushes != null) {
      for (Flush flush : flushes) {
        flush.writtenSince += written;
      }
    }
  }

  /** Suspends until the kernel has what was written so far. It holds up no other writer. */
  public void flush() throws IOException {
    push();
    if (sink.isClosing() || (sink.backlog() > 0 && !awaitSent())) {
      throw sink.stopped();
    }
  }

  private boolean awaitSent() {
    Flush flush = new Flush(new Promise<>());
    List<Flush> waiting = flushes != null ? flushes : new ArrayList<>();
    waiting.add(flush);
    flushes = waiting;
    try {
      Awaits.awaitUnchecked(flush.sent);
      return flush.sent.resultNow();
    } finally {
      waiting.remove(flush);
      flushes = waiting.isEmpty() ? null : waiting;
    }
  }

  /** Some of the sink's backlog has gone. */
  public void onSent() {
    wakeFile();
    if (flushes != null) {
      long unsent = sink.backlog() + gathered.size();
      for (Flush flush : flushes) {
        if (sink.isClosing() || unsent <= flush.writtenSince) {
          flush.sent.complete(!sink.isClosing());
        }
      }
    }
  }

  /** The sink has failed or was closed, so those who wait must throw. */
  public void onClosing() {
    wake();
    onSent();
  }

  public void awaitTurn() throws IOException {
    if ((isHeld() || !writers.isEmpty()) && !sink.isClosing()) {
      awaitRoom(false);
    }
    if (sink.isClosing()) {
      throw sink.stopped();
    }
  }

  private boolean isHeld() {
    return (paused || file != null || sinceLastYield >= FAIR_SHARE) && !sink.isClosing();
  }

  private boolean isHeld(FileRegion region) {
    return (!region.hasRoom() || sinceLastYield >= FAIR_SHARE) && !sink.isClosing();
  }

  /**
   * Suspends until the caller is the first writer, and writing is not held.
   *
   * <p>The invariant: whenever writing is not held, the first writer has been woken. So each writer
   * that leaves wakes the next. It then writes, and may fill the buffer before that one resumes. A
   * writer that resumes therefore looks again, and if need be goes back to the front.
   */
  private void awaitRoom(boolean atFront) {
    boolean front = atFront;
    try {
      do {
        WaitQueue.Entry entry = front ? writers.enqueueFirst() : writers.enqueue();
        front = true;
        wake();
        entry.await();
      } while (isHeld());
    } finally {
      wake();
    }
  }

  private void wake() {
    wakeFile();
    if (!isHeld()) {
      writers.wakeHead();
    }
  }

  private void wakeFile() {
    if (file != null && fileMayGoOn != null && !isHeld(file)) {
      fileMayGoOn.complete(true);
    }
  }

  public void setPaused(boolean pause) {
    paused = pause;
    wake();
  }

  /** Hands the gathered writes to the sink. */
  public void push() {
    pushBefore(null);
  }

  /** The start of a large write that comes next may go with them, such as a body with its head. */
  private void pushBefore(@Nullable ByteBuffer next) {
    if (!gathered.isEmpty()) {
      lastGathered = gathered.size();
      ByteBuffer data = next == null ? gathered.view() : sink.join(gathered.view(), next);
      try {
        sink.send(data);
      } finally {
        gathered.drop(gathered.size());
      }
    }
  }

  public void shutdown() throws IOException {
    awaitTurn();
    push();
    shut = true;
    sink.endOutput();
  }

  /** A flush is over once all that is unsent was written after it began. */
  private static final class Flush {
    final Promise<Boolean> sent;
    long writtenSince;

    Flush(Promise<Boolean> sent) {
      this.sent = sent;
    }
  }
}
