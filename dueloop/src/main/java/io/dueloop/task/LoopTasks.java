package io.dueloop.task;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.StackRoom;
import io.dueloop.internal.TaskLifecycle;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What the tasks and promises of one loop share, and their part in closing it. */
final class LoopTasks implements TaskLifecycle {
  final LoopAccess access;
  final EventLoop loop;
  final UnseenFailures unseen;
  final LiveTasks live = new LiveTasks();
  final Carrier carrier = new Carrier();

  /** Where the loop's thread waits while a task has the baton on a thread of its own. */
  final Gate loopGate;

  /** The task that has the baton. */
  @Nullable TaskState<?> running;

  private final AtomicLong ids = new AtomicLong();
  private int cancelledByClose;
  private boolean finished;

  private LoopTasks(LoopAccess access) {
    this.access = access;
    this.loop = (EventLoop) access.loop();
    this.unseen = new UnseenFailures(access);
    this.loopGate =
        new Gate() {
          @Override
          void onInterrupt() {
            loop.stop();
          }
        };
  }

  /** Any thread may call this. */
  static LoopTasks of(EventLoop loop) {
    LoopAccess access = LoopAccess.of(loop);
    return access.taskLifecycle() instanceof LoopTasks tasks
        ? tasks
        : (LoopTasks) access.taskLifecycle(LoopTasks::new);
  }

  <T extends @Nullable Object> Task<T> spawn(@Nullable String name, Body<T, ?> body) {
    access.checkMaySchedule("spawn");
    StackRoom.ensure();
    return new TaskState<>(this, name, body).start();
  }

  long nextId() {
    return ids.incrementAndGet();
  }

  TaskThread newThread(TaskState<?> task) {
    TaskThreads kind = loop.taskThreads();
    if (loop.isDebug()) {
      Diagnostics.adviseOnThreads(kind);
    }
    return kind == TaskThreads.CARRIED
        ? new CarriedTaskThread(task)
        : new ParkedTaskThread(task, kind);
  }

  void add(TaskState<?> task) {
    live.add(task);
  }

  void remove(TaskState<?> task) {
    live.remove(task);
    cancelledByClose -= task.cancelledByClose ? 1 : 0;
    unseen.reportUnreachable();
  }

  /** On the loop's thread, after a step. */
  void takeBatonBack() {
    running = null;
    access.passBaton(Thread.currentThread());
  }

  boolean isFinished() {
    return finished;
  }

  @Override
  public int liveTasks() {
    return live.size();
  }

  @Override
  public void runEnded() {
    carrier.runEnded();
  }

  /**
   * Cancels each task once, since a second cancellation would cut its clean-up short. So a group's
   * children are left to the group, and tasks spawned by a clean-up wait until that has ended.
   */
  @Override
  public void cancelTasks() {
    if (cancelledByClose > 0) {
      return;
    }
    for (TaskState<?> task : live.snapshot()) {
      if (!task.inGroup) {
        task.cancelledByClose = true;
        cancelledByClose++;
        task.cancel();
      }
    }
  }

  @Override
  public void unwindSurvivors() {
    for (TaskState<?> task : live.snapshot()) {
      Diagnostics.reportSurvivor(task);
      task.requests().outermost().count++;
      task.forceCancellation();
    }
  }

  @Override
  public void loopClosed() {
    finished = true;
    unseen.reportAll();
  }
}
