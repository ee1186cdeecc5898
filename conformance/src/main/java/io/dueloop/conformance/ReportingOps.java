package io.dueloop.conformance;

import io.dueloop.sync.AsyncBarrier;
import io.dueloop.sync.AsyncEvent;
import io.dueloop.sync.AsyncLock;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.sync.AsyncSemaphore;
import io.dueloop.sync.QueueShutdownException;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Task;
import io.dueloop.task.TaskGroup;
import io.dueloop.task.Timeout;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The ops that any actor may run, and that log their outcome. */
final class ReportingOps {
  private final Stage stage;
  private final TaskBodies bodies;

  ReportingOps(Stage stage, TaskBodies bodies) {
    this.stage = stage;
    this.bodies = bodies;
  }

  void perform(String actor, Op op) {
    Object outcome;
    try {
      outcome = outcomeOf(op);
    } catch (IllegalStateException | QueueShutdownException refusal) {
      outcome = refusal;
    }
    stage.report(actor, op, outcome);
  }

  private @Nullable Object outcomeOf(Op op) {
    return switch (op.name()) {
      case "set" -> accepted(stage.promise(op).complete(op.number(2)));
      case "fail" -> accepted(stage.promise(op).fail(new Raised(op.text(2))));
      case "cancel" -> stage.target(op, Awaitable.class).cancel();
      case "cancelling" -> stage.target(op, Task.class).cancelling();
      case "uncancel" -> stage.target(op, Task.class).uncancel();
      case "state" -> stateOf(stage.target(op, Object.class));
      case "reschedule" -> accepted(stage.target(op, Timeout.class).rescheduleAfter(op.millis(2)));
      case "put-now" -> stage.queue(op).offer(op.number(2)) ? "ok" : "full";
      case "get-now" -> Objects.<Object>requireNonNullElse(stage.queue(op).poll(), "empty");
      default -> {
        act(op);
        yield null;
      }
    };
  }

  private void act(Op op) {
    switch (op.name()) {
      case "spawn-in" ->
          stage.bind(
              op.text(2),
              stage
                  .target(op, TaskGroup.class)
                  .spawn(op.text(2), bodies.of(op.text(2), op.body(3))));
      case "release" -> {
        if (stage.target(op, Object.class) instanceof AsyncLock lock) {
          lock.release();
        } else {
          stage.target(op, AsyncSemaphore.class).release();
        }
      }
      case "event-set" -> stage.target(op, AsyncEvent.class).set();
      case "event-clear" -> stage.target(op, AsyncEvent.class).clear();
      case "notify" -> signal(stage.target(op, Stage.Condition.class), op.number(2));
      case "notify-all" -> stage.target(op, Stage.Condition.class).condition().signalAll();
      case "task-done" -> stage.queue(op).taskDone();
      case "shutdown" -> {
        if (op.flag(2)) {
          stage.queue(op).shutdownNow();
        } else {
          stage.queue(op).shutdown();
        }
      }
      default -> throw op.misplaced();
    }
  }

  private static void signal(Stage.Condition target, long count) {
    if (count <= 0 && !target.lock().isLocked()) {
      throw new IllegalStateException("Even notifying nobody needs the lock.");
    }
    for (long i = 0; i < count; i++) {
      target.condition().signal();
    }
  }

  private static String accepted(boolean accepted) {
    return accepted ? "ok" : "invalid-state";
  }

  private static Object stateOf(Object thing) {
    if (thing instanceof Timeout timeout) {
      return timeout.hasFired();
    } else if (thing instanceof AsyncLock lock) {
      return lock.isLocked();
    } else if (thing instanceof Stage.Condition condition) {
      return condition.lock().isLocked();
    } else if (thing instanceof AsyncSemaphore semaphore) {
      return semaphore.isLocked();
    } else if (thing instanceof AsyncEvent event) {
      return event.isSet();
    } else if (thing instanceof AsyncQueue<?> queue) {
      return queue.size();
    } else if (thing instanceof AsyncBarrier barrier) {
      return barrier.isBroken() ? "broken" : barrier.waiting();
    }
    return thing;
  }
}
