package io.dueloop.netty;

import io.dueloop.EventLoop;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Lets the follow-ups of closing channels run until they fall quiet. A <em>round</em> is an entry
 * at the tail of the loop's queue. The drain ends with the first round that finds no channel left
 * and no work queued since the round before, or when the rounds are used up.
 *
 * <p>A loop that is closing neither polls nor allows many rounds. Then the drain holds Netty's work
 * in a queue of its own, and runs that and the polls itself.
 */
final class Drain {
  /** The bound on work that queues itself again for ever. */
  private static final int MOST_ROUNDS = 1_000;

  /** For io_uring, where a close ends only with a completion. */
  private static final long POLL_NANOS = 1_000_000;

  private final EventLoop loop;
  private final NettyPoller poller;
  private final Runnable whenQuiet;
  private final Queue<Runnable> held = new ArrayDeque<>();
  private volatile boolean anyWork;
  private boolean begun;
  private boolean holding;
  private int roundsLeft = MOST_ROUNDS;

  Drain(EventLoop loop, NettyPoller poller, Runnable whenQuiet) {
    this.loop = loop;
    this.poller = poller;
    this.whenQuiet = whenQuiet;
  }

  /** On the loop. A second call can only add that the loop is closing. */
  void begin(boolean loopIsClosing) {
    holding |= loopIsClosing && roundsLeft > 0;
    if (!begun) {
      begun = true;
      anyWork = true;
      nextRound();
    }
  }

  /** From any thread: queues work of Netty's that comes during the shutdown. */
  void execute(Runnable work) {
    anyWork = true;
    if (loop.inLoop() && holding) {
      held.add(work);
    } else {
      loop.execute(work);
    }
  }

  private void nextRound() {
    if (loop.isClosed()) {
      end();
    } else {
      loop.execute(this::round);
    }
  }

  private void round() {
    try {
      while (holding && (!held.isEmpty() || poller.hasNettysChannels()) && --roundsLeft > 0) {
        runHeld();
      }
    } finally {
      if ((anyWork || poller.hasNettysChannels()) && --roundsLeft > 0) {
        anyWork = false;
        nextRound();
      } else {
        end();
      }
    }
  }

  /** What this throws, the loop reports, and the next round goes on with the rest. */
  private void runHeld() {
    if (poller.hasNettysChannels()) {
      poller.poll(held.isEmpty() ? POLL_NANOS : 0);
    }
    for (int left = held.size(); left > 0; left--) {
      held.remove().run();
    }
  }

  /** Work that was accepted still runs, but can queue no more. */
  private void end() {
    roundsLeft = 0;
    holding = false;
    try {
      whenQuiet.run();
    } finally {
      while (!held.isEmpty()) {
        if (loop.isClosed()) {
          NettyEventLoop.runAndLog(held.remove());
        } else {
          loop.execute(held.remove());
        }
      }
    }
  }
}
