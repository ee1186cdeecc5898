package io.dueloop.task;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.internal.Host;
import io.dueloop.internal.StackRoom;
import io.dueloop.internal.Tenant;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What the tasks and promises of one loop share, and their part in closing it. */
final class Tasks implements Tenant {
  final Host host;
  final EventLoop loop;
  final UnseenFailures unseen;
  final LiveTasks live = new LiveTasks();
  final Carrier carrier = new Carrier();

  /** Where the loop's thread waits while a task has the baton on a thread of its own. */
  final Turn loopTurn;

  /** The task that has the baton. */
  @Nullable Fiber<?> running;

  private final AtomicLong ids = new AtomicLong();
  private int cancelledByClose;
  private boolean finished;

  private Tasks(Host host) {
    this.host = host;
    this.loop = (EventLoop) host.loop();
    this.unseen = new UnseenFailures(host);
    this.loopTurn =
        new Turn() {
          @Override
          void onInterrupt() {
            loop.stop();
          }
        };
  }

  /** Any thread may call this. */
  static Tasks of(EventLoop loop) {
    Host host = Host.of(loop);
    return host.tenant() instanceof Tasks tasks ? tasks : (Tasks) host.tenant(Tasks::new);
  }

  <T extends @Nullable Object> Task<T> spawn(@Nullable String name, Body<T, ?> body) {
    host.admit("spawn");
    StackRoom.ensure();
    return new Fiber<>(this, name, body).start();
  }

  long nextId() {
    return ids.incrementAndGet();
  }

  Strand newStrand(Fiber<?> fiber) {
    TaskThreads kind = loop.taskThreads();
    if (loop.isDebug()) {
      Diagnostics.adviseOnThreads(kind);
    }
    return kind == TaskThreads.CARRIED ? new CarriedStrand(fiber) : new ParkedStrand(fiber, kind);
  }

  void add(Fiber<?> fiber) {
    live.add(fiber);
  }

  void remove(Fiber<?> fiber) {
    live.remove(fiber);
    cancelledByClose -= fiber.cancelledByClose ? 1 : 0;
    unseen.reportUnreachable();
  }

  /** On the loop's thread, after a step. */
  void takeBatonBack() {
    running = null;
    host.passBaton(Thread.currentThread());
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
  public void windDown() {
    if (cancelledByClose > 0) {
      return;
    }
    for (Fiber<?> fiber : live.snapshot()) {
      if (!fiber.inGroup) {
        fiber.cancelledByClose = true;
        cancelledByClose++;
        fiber.cancel();
      }
    }
  }

  @Override
  public void evict() {
    for (Fiber<?> fiber : live.snapshot()) {
      Diagnostics.reportSurvivor(fiber);
      fiber.requests().outermost().count++;
      fiber.evict();
    }
  }

  @Override
  public void loopClosed() {
    finished = true;
    unseen.reportAll();
  }
}
