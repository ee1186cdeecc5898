package io.dueloop.bench.timers;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.agrona.DeadlineTimerWheel;
import org.agrona.collections.Long2ObjectHashMap;

/** Agrona's wheel. It knows only ids, so a map finds their callbacks, and a duty cycle polls it. */
final class AgronaScheduler implements Scheduler, DeadlineTimerWheel.TimerHandler {
  private final DeadlineTimerWheel wheel;
  private final Long2ObjectHashMap<Runnable> callbacks = new Long2ObjectHashMap<>();
  private final BlockingQueue<Runnable> work = new LinkedBlockingQueue<>();
  private long[] ids = {};

  /** A tick is 2^tickBits ns, and the wheel has 2^sizeBits of them. */
  AgronaScheduler(int tickBits, int sizeBits) {
    wheel = new DeadlineTimerWheel(NANOSECONDS, System.nanoTime(), 1L << tickBits, 1 << sizeBits);
    new Thread(this::dutyCycle).start();
  }

  private void dutyCycle() {
    while (true) {
      long now = System.nanoTime();
      if (wheel.timerCount() == 0 && wheel.currentTickTime() <= now) {
        wheel.currentTickTime(now);
      }
      while (wheel.currentTickTime() <= now) {
        wheel.poll(now, this, Integer.MAX_VALUE);
      }
      try {
        Runnable next = work.poll(1, MILLISECONDS);
        if (next != null) {
          next.run();
        }
      } catch (InterruptedException e) {
        return;
      }
    }
  }

  @Override
  public boolean onTimerExpiry(TimeUnit unit, long now, long id) {
    callbacks.remove(id).run();
    return true;
  }

  @Override
  public void execute(Runnable callback) {
    work.add(callback);
  }

  @Override
  public void reserveSlots(int count) {
    ids = new long[count];
  }

  @Override
  public void after(long delayNanos, Runnable callback) {
    schedule(delayNanos, callback);
  }

  @Override
  public void set(int slot, long delayNanos, Runnable callback) {
    ids[slot] = schedule(delayNanos, callback);
  }

  private long schedule(long delayNanos, Runnable callback) {
    long id = wheel.scheduleTimer(System.nanoTime() + delayNanos);
    callbacks.put(id, callback);
    return id;
  }

  @Override
  public boolean cancel(int slot) {
    return wheel.cancelTimer(ids[slot]) && callbacks.remove(ids[slot]) != null;
  }
}
