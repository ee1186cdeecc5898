package io.dueloop.internal.queue;

import static io.dueloop.internal.queue.InboxChunk.ASLEEP;
import static io.dueloop.internal.queue.InboxChunk.LINK;
import static io.dueloop.internal.queue.InboxChunk.SEALED;

import io.dueloop.internal.util.Spinner;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.BooleanSupplier;

/**
 * Hand-offs from other threads: a lock-free queue of {@linkplain InboxChunk chunks}. Unless a
 * method says otherwise, only the loop's owner may call it.
 *
 * <p>The slot after the newest callback is the <em>end</em>. It is empty, or holds a marker: that
 * the loop is asleep, or that the inbox is sealed. So a single compare-and-set adds a callback,
 * learns whether the loop needs waking, and decides the race against closing. No slot is claimed
 * before it is filled, so a thread that loses its core holds nobody up.
 */
public final class Inbox {
  private static final AtomicReferenceFieldUpdater<Inbox, InboxChunk> TAIL =
      AtomicReferenceFieldUpdater.newUpdater(Inbox.class, InboxChunk.class, "tail");

  /** Taking fewer callbacks than this at a time slows their sender down. */
  private static final int FEW = 2_048;

  private final Runnable alarm;
  private final Spinner spinner = new Spinner();

  @SuppressWarnings("UnnecessaryLambda") // Linking it later may fail in a full heap.
  private final BooleanSupplier hasHandOffs = () -> !isEmpty();

  /** The chunk of the oldest callback that the loop has not taken. */
  private InboxChunk head = new InboxChunk();

  /** The chunk of the end, or for a moment the one before it. */
  private volatile InboxChunk tail = head;

  /** How many callbacks the loop has taken. It may wrap. */
  private int taken;

  /** Its value when the loop last had nothing else to do. */
  private int takenWhenIdle;

  /** {@code alarm} ends the loop's sleep, or else prevents the next one. */
  public Inbox(Runnable alarm) {
    this.alarm = alarm;
  }

  /** From any thread. Returns false if the inbox is sealed. */
  public boolean offer(Runnable callback) {
    return tail.tryAdd(callback) || offerAtTheEnd(callback);
  }

  private boolean offerAtTheEnd(Runnable callback) {
    while (true) {
      InboxChunk chunk = tail;
      int end = chunk.end();
      Object seen = chunk.get(end);
      if (seen == SEALED) {
        return false;
      }
      if (InboxChunk.isFilled(seen)) {
        moveTailPast(chunk);
      } else if (chunk.fill(end, seen, callback)) {
        if (seen == ASLEEP) {
          alarm.run();
        }
        return true;
      }
    }
  }

  /** From any thread. Wakes the loop if it has announced a sleep. */
  public void wake() {
    InboxChunk chunk = lastChunk();
    if (chunk.swap(chunk.end(), ASLEEP, null)) {
      alarm.run();
    }
  }

  /** From any thread, which gets a recent answer. */
  public int size() {
    InboxChunk chunk = lastChunk();
    return Math.max(0, chunk.start + chunk.end() - taken);
  }

  public boolean isEmpty() {
    return !InboxChunk.isFilled(head.get(taken - head.start));
  }

  /**
   * For a loop that has nothing else to do: waits some microseconds if that is likely to save CPU
   * time, which it is only just after other hand-offs. If they come in a stream, it lets more
   * gather, since a loop at the sender's heels takes the cache line from it for each one.
   *
   * @return false if it has taken no time
   */
  public boolean linger() {
    int recent = taken - takenWhenIdle;
    if (recent == 0) {
      return false;
    }
    takenWhenIdle = taken;
    if (isEmpty()) {
      spinner.spinOnAnyThreadUntil(hasHandOffs);
    } else if (recent > 1 && recent < FEW) {
      Spinner.standBack(Spinner.FEW_MICROSECONDS);
    }
    return true;
  }

  /** Returns false if there are hand-offs, in which case the loop must not sleep. */
  public boolean announceSleep() {
    return head.swap(taken - head.start, null, ASLEEP);
  }

  public void endSleep() {
    head.swap(taken - head.start, ASLEEP, null);
  }

  /** Makes room before it takes them, so that a full heap leaves the hand-offs where they are. */
  public void drainTo(ReadyQueue ready) {
    if (!isEmpty()) {
      InboxChunk chunk = lastChunk();
      int end = chunk.end();
      ready.makeRoom(chunk.start + end - taken);
      takeUpTo(chunk, end, ready);
    }
  }

  /** Drains the inbox for the last time. */
  public void seal(ReadyQueue ready) {
    while (true) {
      InboxChunk chunk = lastChunk();
      int end = chunk.end();
      Object seen = chunk.get(end);
      ready.makeRoom(chunk.start + end - taken);
      if (!InboxChunk.isFilled(seen) && chunk.swap(end, seen, SEALED)) {
        takeUpTo(chunk, end, ready);
        return;
      }
    }
  }

  /** The tail has reached {@code last}, so no thread needs the links that this cuts. */
  private void takeUpTo(InboxChunk last, int end, ReadyQueue ready) {
    InboxChunk chunk = head;
    int from = taken - chunk.start;
    for (; chunk != last; from = 0) {
      chunk.copyTo(ready, from, LINK);
      chunk = chunk.unlink();
    }
    last.copyTo(ready, from, end);
    last.forget(from, end);
    head = last;
    taken = last.start + end;
  }

  private InboxChunk lastChunk() {
    InboxChunk chunk = tail;
    while (InboxChunk.isFilled(chunk.get(LINK))) {
      moveTailPast(chunk);
      chunk = tail;
    }
    return chunk;
  }

  private void moveTailPast(InboxChunk chunk) {
    if (chunk.get(LINK) instanceof InboxChunk next) {
      TAIL.compareAndSet(this, chunk, next);
    }
  }
}
