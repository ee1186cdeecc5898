package io.dueloop.conformance;

import io.dueloop.sync.AsyncBarrier;
import io.dueloop.sync.AsyncEvent;
import io.dueloop.sync.AsyncLock;
import io.dueloop.sync.AsyncSemaphore;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Body;
import io.dueloop.task.CancelledError;
import io.dueloop.task.ReturnWhen;
import io.dueloop.task.TaskGroup;
import io.dueloop.task.Timeout;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Runs the bodies of tasks: the ops that only a task may run, and through the interpreter the rest.
 */
final class TaskBodies {
  private final Stage stage;
  private final Interpreter interpreter;

  TaskBodies(Stage stage, Interpreter interpreter) {
    this.stage = stage;
    this.interpreter = interpreter;
  }

  Body<Object, Exception> of(String name, List<Op> body) {
    int last = body.size() - 1;
    boolean returns = last >= 0 && body.get(last).name().equals("return");
    return () -> {
      stage.log(name);
      perform(name, returns ? body.subList(0, last) : body);
      return returns ? body.get(last).number(1) : "ok";
    };
  }

  private void perform(String actor, List<Op> body) throws Exception {
    for (Op op : body) {
      if (!stage.hasEnded()) {
        perform(actor, op);
      }
    }
  }

  private void perform(String actor, Op op) throws Exception {
    switch (op.name()) {
      case "try" -> tryCatch(actor, op);
      case "finally" -> {
        try {
          perform(actor, op.body(1));
        } finally {
          perform(actor, op.body(2));
        }
      }
      default -> {
        Action<?> waiting = waiting(actor, op);
        if (waiting == null) {
          interpreter.perform(actor, op);
        } else {
          report(actor, op, waiting);
        }
      }
    }
  }

  private void tryCatch(String actor, Op op) throws Exception {
    try {
      perform(actor, op.body(1));
    } catch (Exception | CancelledError error) {
      boolean caught =
          switch (op.text(2)) {
            case "cancelled" -> error instanceof CancelledError;
            case "timeout" -> error instanceof TimeoutException;
            case "error" -> error instanceof Exception;
            default -> true;
          };
      if (caught) {
        stage.log(actor, "catch", Outcomes.show(error));
        perform(actor, op.body(3));
      }
      if (!caught || op.flag(4)) {
        throw error;
      }
    }
  }

  private void report(String actor, Op op, Action<?> waiting) throws Exception {
    Object outcome = null;
    try {
      if (waiting instanceof Body<?, ?> withValue) {
        outcome = withValue.call();
      } else {
        waiting.run();
      }
    } catch (Exception | CancelledError error) {
      outcome = error;
      throw error;
    } finally {
      stage.report(actor, op, outcome);
    }
  }

  /** A {@link Body} for an op that gives a value, and null for one that is no waiting op. */
  private @Nullable Action<Exception> waiting(String actor, Op op) {
    return switch (op.name()) {
      case "sleep" -> () -> Async.sleep(op.millis(1));
      case "await" -> valued(() -> stage.future(op.text(1)).await());
      case "wait-for" -> valued(() -> Async.waitFor(stage.future(op.text(1)), op.millis(2)));
      case "wait" -> valued(() -> waitUntil(op));
      case "timeout" -> () -> Timeout.run(op.millis(2), timeout -> enter(actor, op, timeout, 3));
      case "group" -> () -> TaskGroup.run(group -> enter(actor, op, group, 2));
      case "acquire" ->
          stage.target(op, Object.class) instanceof AsyncLock lock
              ? lock::acquire
              : stage.target(op, AsyncSemaphore.class)::acquire;
      case "event-wait" -> stage.target(op, AsyncEvent.class)::await;
      case "condition-wait" -> stage.target(op, Stage.Condition.class).condition()::await;
      case "barrier-wait" -> stage.target(op, AsyncBarrier.class)::await;
      case "barrier-reset" -> stage.target(op, AsyncBarrier.class)::reset;
      case "barrier-abort" -> stage.target(op, AsyncBarrier.class)::abort;
      case "put" -> () -> stage.queue(op).put(op.number(2));
      case "get" -> valued(stage.queue(op)::take);
      case "join" -> stage.queue(op)::join;
      default -> null;
    };
  }

  private static Action<Exception> valued(Body<Object, Exception> body) {
    return body;
  }

  private void enter(String actor, Op op, Object scope, int bodyIndex) throws Exception {
    stage.bind(op.text(1), scope);
    perform(actor, op.body(bodyIndex));
  }

  private List<String> waitUntil(Op op) {
    ReturnWhen mode = ReturnWhen.valueOf(op.text(2).toUpperCase(Locale.ROOT).replace('-', '_'));
    List<Awaitable<?>> done = Async.waitUntil(mode, stage.futures(op.names(1)), op.millis(3));
    return op.names(1).stream()
        .distinct()
        .filter(name -> done.contains(stage.future(name)))
        .toList();
  }
}
