package io.dueloop.conformance;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import java.util.List;

/** Runs one program on Dueloop's public API. It knows the loop ops itself. */
final class Interpreter {
  private static final String MAIN = "main";

  private final Stage stage = new Stage();
  private final EventLoop loop = stage.loop;

  private Interpreter() {}

  static List<Entry> run(List<Op> program) {
    Interpreter interpreter = new Interpreter();
    List<Entry> trace;
    try {
      interpreter.perform(MAIN, program);
      interpreter.stage.log(MAIN, "end");
    } finally {
      trace = interpreter.stage.end();
    }
    return trace;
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
      case "cancel" -> stage.get(op.text(1), Handle.class).cancel();
      case "block" -> stage.clock.advance(op.millis(1));
      case "stop" -> loop.stop();
      case "run" -> {
        loop.runUntilIdle();
        stage.log(MAIN, "run");
      }
      case "raise" -> throw new Raised(op.text(1));
      default -> throw op.misplaced();
    }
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
