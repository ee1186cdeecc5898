package io.dueloop.task;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.signal.ForcedExit;
import io.dueloop.internal.util.JvmExit;
import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Nanos;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The main task of {@link Async#run} or a {@link LoopService}, and its shutdown, for which another
 * thread may wait.
 *
 * <pre>
 * running --cancel--&gt; cleaning up --it ends, or the grace does--&gt; closing --finish--&gt; finished
 * </pre>
 *
 * <p>Cleaning up and closing each have the loop's grace period. The loop's {@code Drains} may
 * prolong the first.
 */
final class MainTask<T extends @Nullable Object> {
  /** What each phase may take beyond the grace before the loop is taken to be blocked. */
  private static final long MARGIN_NANOS = Nanos.SECOND;

  /** How often a waiting thread looks whether the loop has called {@code System.exit}. */
  private static final long LOOK_NANOS = 100 * Nanos.MILLI;

  final TaskState<T> state;
  private final EventLoop loop;
  private final Duration grace;
  private final CountDownLatch cancelled = new CountDownLatch(1);
  private final CountDownLatch finished = new CountDownLatch(1);

  private @Nullable Handle limit;

  /** What the drains have added to the time for cleaning up. */
  private final AtomicLong prolongedNanos = new AtomicLong();

  /** Guarded by this. */
  private boolean named;

  MainTask(EventLoop loop, Body<T, ?> body) {
    this.loop = loop;
    this.state = new TaskState<>(LoopTasks.of(loop), "main", body);
    this.grace = state.tasks().engine.shutdownGrace;
  }

  /**
   * On the loop: cancels the task, unless that has been done. If it outlasts the grace period, it
   * is reported, and {@code giveUp} runs.
   */
  void cancel(Runnable giveUp) {
    if (wasCancelled()) {
      return;
    }
    cancelled.countDown();
    if (state.cancel()) {
      checkAfter(grace, giveUp);
      state.listen(DoneListener.internal(this::cancelLimit));
    }
  }

  private void checkAfter(Duration time, Runnable giveUp) {
    limit = loop.callLater(time, () -> reportIfOverdue(giveUp));
  }

  private void cancelLimit() {
    if (limit != null) {
      limit.cancel();
    }
  }

  private void reportIfOverdue(Runnable giveUp) {
    if (state.isDone() || finished.getCount() == 0 || state.tasks().engine.isClosing()) {
      return;
    }
    long left = state.tasks().engine.drains.graceLeftNanos();
    if (left > 0) {
      prolongedNanos.addAndGet(left);
      checkAfter(Duration.ofNanos(left), giveUp);
    } else {
      Diagnostics.reportOverdue(List.of(state), "The time for cleaning up ran out for ");
      giveUp.run();
    }
  }

  boolean wasCancelled() {
    return cancelled.getCount() == 0;
  }

  /** The thread that ran the loop has nothing more to do on it. */
  void finish() {
    cancelled.countDown();
    finished.countDown();
  }

  /**
   * Off the loop: has {@code request} bring about {@link #cancel}, waits for {@link #finish} unless
   * the loop is blocked, and names the tasks that are left. An interrupt does not end the wait.
   *
   * @param runner the thread that runs the loop
   * @param who the subject of "... abandons these tasks"
   * @return whether it has finished
   */
  boolean shutDown(Runnable request, Thread runner, String who) {
    ForcedExit.addReportIfStopping(() -> nameTheAbandoned(runner, "Ctrl-C ends the JVM at once"));
    request.run();
    long phase = Nanos.plus(Nanos.of(grace), MARGIN_NANOS);
    if (await(cancelled, phase, runner) || state.tasks().engine.isClosing()) {
      await(finished, Nanos.plus(phase, phase), runner);
    }
    nameTheAbandoned(runner, who);
    return finished.getCount() == 0;
  }

  private boolean await(CountDownLatch event, long nanos, Thread runner) {
    boolean interrupted = false;
    long since = System.nanoTime();
    while (event.getCount() > 0
        && System.nanoTime() - since - prolongedNanos.get() < nanos
        && !isInExit(runner)) {
      try {
        if (event.await(LOOK_NANOS, NANOSECONDS)) {
          break;
        }
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return event.getCount() == 0;
  }

  /**
   * Abandoned tasks are no news to a program that has called exit on the loop. A second caller
   * waits for the first, since the JVM may halt as soon as either returns.
   */
  private synchronized void nameTheAbandoned(Thread runner, String who) {
    TaskDump dump = TaskDump.of(loop);
    if (!named && !dump.tasks().isEmpty() && !isInExit(runner)) {
      named = true;
      Log.warning(who + ", and abandons on " + loop + " its " + dump);
    }
  }

  /** Whether the loop is held up by a call of {@code System.exit}, which never returns. */
  private boolean isInExit(Thread runner) {
    TaskState<?> running = state.tasks().running();
    return JvmExit.isCalledBy(runner)
        || (running != null && JvmExit.isCalledBy(running.taskThread.thread()));
  }
}
