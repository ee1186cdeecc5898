package io.dueloop.internal.wait;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.RunEndHook;
import io.dueloop.internal.util.Chain;
import io.dueloop.internal.util.Spinner;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tasks of any loop, and threads, that wait for units of something: a queue's items, or its room.
 * The caller of each method holds the lock. Every operation takes constant time for each waiter
 * that it wakes.
 *
 * <p>A waiter is handed nothing. It is woken, and takes its unit itself, so one that is cancelled
 * has nothing to give back. After each change the caller has us {@link #choose} sleepers, until as
 * many are awake as there are units.
 *
 * <p>A newcomer may take a unit first, which saves a switch of threads. The waiter that it overtook
 * goes to the front, and its next unit is reserved. So nobody starves.
 *
 * <p>Each loop's waiters form a lane, and the threads form another. The lanes take turns. A loop
 * that stops may never run again, so its waiters then cease to count as awake, and lose their
 * reservations. At its next turn such a lane has one waiter woken, uncounted, and it gets no other
 * turn until one of its tasks has run.
 */
public final class SharedWaitQueue {
  private final SharedLock lock;
  private final IntSupplier units;
  private final Map<@Nullable Engine, Lane> lanes = new HashMap<>();

  /** Lanes that have a sleeper, in the order of their turns. */
  private final Chain<Lane> turns = new Chain<>();

  private final Spinner spinner = new Spinner();

  private int awake;
  private int reserved;

  /** {@code units} tells, under the lock, how many waiters could go ahead. */
  public SharedWaitQueue(SharedLock lock, IntSupplier units) {
    this.lock = lock;
    this.units = units;
  }

  /** How many of the units are kept for waiters that have been woken. */
  public int reserved() {
    return reserved;
  }

  /** Adds the calling task of that loop or, with null, the calling thread. It must leave again. */
  public SharedWaiter enter(@Nullable Engine loop, boolean overtaken) {
    Lane lane = lanes.get(loop);
    if (lane == null) {
      lane = new Lane(loop);
      lanes.put(loop, lane);
    }
    SharedWaiter waiter = SharedWaiter.ofCaller(lane, loop);
    waiter.overtaken = overtaken;
    if (overtaken) {
      lane.asleep.addFirst(waiter);
    } else {
      lane.asleep.addLast(waiter);
    }
    lane.waiters++;
    lane.update();
    return waiter;
  }

  /** Removes the caller's own waiter, woken or not, and frees what was reserved for it. */
  public void leave(SharedWaiter waiter) {
    Lane lane = waiter.lane;
    if (waiter.countedInRun == lane.run) {
      lane.count(-1, waiter.overtaken ? -1 : 0);
    }
    lane.asleep.remove(waiter);
    lane.waiters--;
    lane.update();
  }

  /**
   * Picks the sleepers for which there are units, for {@link SharedWaiter#wakeAll}.
   *
   * @param others those that another queue has picked, which the result includes
   */
  public @Nullable SharedWaiter choose(@Nullable SharedWaiter others) {
    SharedWaiter first = others;
    SharedWaiter last = null;
    while (!turns.isEmpty() && awake < units.getAsInt()) {
      SharedWaiter waiter = requireNonNull(turns.pollFirst()).takeTurn();
      waiter.nextToWake = others;
      if (last == null) {
        first = waiter;
      } else {
        last.nextToWake = waiter;
      }
      last = waiter;
    }
    return first;
  }

  /** The waiters of one loop, or the threads. It lasts while it has any. */
  final class Lane extends Chain.Link<Lane> {
    private final @Nullable Engine loop;
    private final Chain<SharedWaiter> asleep = new Chain<>();
    private int waiters;
    private int awakeHere;
    private int reservedHere;
    private boolean stopped;

    /** How often the loop has stopped. */
    private long run;

    private final RunEndHook onStop =
        new RunEndHook() {
          @Override
          protected void runEnded() {
            SharedWaiter.wakeAll(stop());
          }
        };

    private Lane(@Nullable Engine loop) {
      this.loop = loop;
    }

    /** For a thread that is about to park. It needs no lock. */
    Spinner spinner() {
      return spinner;
    }

    private SharedWaiter takeTurn() {
      SharedWaiter waiter = requireNonNull(asleep.pollFirst());
      if (!stopped) {
        waiter.countedInRun = run;
        count(1, waiter.overtaken ? 1 : 0);
        if (!asleep.isEmpty()) {
          turns.addLast(this);
        }
      }
      return waiter;
    }

    private void count(int moreAwake, int moreReserved) {
      awakeHere += moreAwake;
      awake += moreAwake;
      reservedHere += moreReserved;
      reserved += moreReserved;
    }

    /** After a waiter has entered or left, which shows that its loop runs. */
    private void update() {
      stopped = false;
      if (asleep.isEmpty()) {
        turns.remove(this);
      } else {
        turns.addLast(this);
      }
      if (waiters == 0) {
        lanes.remove(loop);
      }
      if (loop != null) {
        if (waiters == 0) {
          loop.runEndHooks.remove(onStop);
        } else {
          loop.runEndHooks.addLast(onStop);
        }
      }
    }

    private @Nullable SharedWaiter stop() {
      lock.lock();
      try {
        stopped = true;
        run++;
        if (awakeHere > 0) {
          turns.remove(this); // One of its tasks is woken already.
        }
        count(-awakeHere, -reservedHere);
        return choose(null);
      } finally {
        lock.unlock();
      }
    }
  }
}
