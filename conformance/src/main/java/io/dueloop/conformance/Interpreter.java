package io.dueloop.conformance;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.TaskThreads;
import io.dueloop.sync.AsyncBarrier;
import io.dueloop.sync.AsyncCondition;
import io.dueloop.sync.AsyncEvent;
import io.dueloop.sync.AsyncLock;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.sync.AsyncSemaphore;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs one program on Dueloop's public API. It knows the silent ops itself. */
final class Interpreter {
  private static final String MAIN = "main";

  private final Stage stage;
  private final EventLoop loop;
  private final TaskBodies bodies;
  private final ReportingOps reporting;

  private Interpreter(TaskThreads threads) {
    stage = new Stage(threads);
    loop = stage.loop;
    bodies = new TaskBodies(stage, this);
    reporting = new ReportingOps(stage, bodies);
  }

  static List<Entry> run(List<Op> program, TaskThreads threads) {
    Interpreter interpreter = new Interpreter(threads);
    List<Entry> trace;
    try {
      interpreter.perform(MAIN, program);
      interpreter.logEnd();
    } finally {
      trace = interpreter.stage.end();
    }
    return trace;
  }

  private void logEnd() {
    StringBuilder words = new StringBuilder("end");
    stage.names.forEach(
        (name, thing) -> {
          if (thing instanceof Awaitable) {
            words.append(' ').append(name).append('=').append(Outcomes.show(thing));
          }
        });
    stage.log(MAIN, words.toString());
  }

  /** Runs ops that never suspend. */
  void perform(String actor, List<Op> body) {
    for (Op op : body) {
      if (!stage.hasEnded()) {
        perform(actor, op);
      }
    }
  }

  void perform(String actor, Op op) {
    switch (op.name()) {
      case "log" -> stage.log(actor, op.text(1));
      case "soon" -> stage.bind(op.text(1), loop.callSoon(callback(op, 2)));
      case "later" -> stage.bind(op.text(1), loop.callLater(op.millis(2), callback(op, 3)));
      case "at" -> stage.bind(op.text(1), loop.callAt(op.millis(2).toNanos(), callback(op, 3)));
      case "ticker" -> tick(op.text(1), 1, op.number(2));
      case "cancel" -> {
        if (stage.target(op, Object.class) instanceof Handle handle) {
          handle.cancel();
        } else {
          reporting.perform(actor, op);
        }
      }
      case "block" -> stage.clock.advance(op.millis(1));
      case "stop" -> loop.stop();
      case "run" -> {
        loop.runUntilIdle();
        stage.log(MAIN, "run");
      }
      case "raise" -> throw new Raised(op.text(1));
      case "on-done" -> onDone(op, stage.future(op.text(2)));
      default -> {
        Object made = make(op);
        if (made == null) {
          reporting.perform(actor, op);
        } else {
          stage.bind(op.text(1), made);
        }
      }
    }
  }

  /** Returns null for an op that makes nothing. */
  private @Nullable Object make(Op op) {
    return switch (op.name()) {
      case "promise" -> new Promise<>(loop);
      case "spawn" -> Async.spawn(loop, op.text(1), bodies.of(op.text(1), op.body(2)));
      case "gather" -> gather(stage.futures(op.names(2)), op.flag(3));
      case "shield" -> stage.future(op.text(2)).shield();
      case "lock" -> new AsyncLock();
      case "event" -> new AsyncEvent();
      case "condition" -> condition(stage.get(op.text(2), AsyncLock.class));
      case "semaphore" ->
          op.flag(3)
              ? AsyncSemaphore.bounded((int) op.number(2))
              : new AsyncSemaphore((int) op.number(2));
      case "barrier" -> new AsyncBarrier((int) op.number(2));
      case "queue" -> new AsyncQueue<>(capacity(op));
      case "priority-queue" -> AsyncQueue.<Long>priority(Long::compare, capacity(op));
      case "lifo-queue" -> AsyncQueue.lifo(capacity(op));
      default -> null;
    };
  }

  private static int capacity(Op op) {
    return op.number(2) <= 0 ? Integer.MAX_VALUE : (int) op.number(2);
  }

  private Awaitable<?> gather(List<Awaitable<?>> parts, boolean collect) {
    if (parts.isEmpty()) {
      // Outside a run, nothing would tell a gather of nothing which loop it is for.
      Promise<List<Object>> nothing = new Promise<>(loop);
      nothing.complete(List.of());
      return nothing;
    }
    return collect ? Awaitable.allSettled(parts) : Awaitable.<Object>all(parts);
  }

  private static Stage.Condition condition(AsyncLock lock) {
    return new Stage.Condition(lock, new AsyncCondition(lock));
  }

  private void onDone(Op op, Awaitable<?> future) {
    future.onDone(
        () -> {
          stage.log(op.text(1), Outcomes.show(future));
          perform(op.text(1), op.body(3));
        });
  }

  private Runnable callback(Op op, int bodyIndex) {
    return () -> {
      stage.log(op.text(1));
      perform(op.text(1), op.body(bodyIndex));
    };
  }

  private void tick(String name, long number, long count) {
    loop.callSoon(
        () -> {
          stage.log(name, Long.toString(number));
          if (number < count) {
            tick(name, number + 1, count);
          }
        });
  }
}
