package io.dueloop.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Runs the loops of these tests. */
final class Loops {
  static final InetSocketAddress ANY_PORT = new InetSocketAddress("127.0.0.1", 0);

  private Loops() {}

  /** Runs main on a new loop, and fails if that loop reports anything. */
  static void run(EventLoop.Builder builder, Action<Exception> main) throws Exception {
    assertThat(reportsOf(builder, main)).isEmpty();
  }

  static List<LoopFailure> reportsOf(EventLoop.Builder builder, Action<Exception> main)
      throws Exception {
    List<LoopFailure> reports = new CopyOnWriteArrayList<>();
    try (EventLoop loop = builder.exceptionHandler(reports::add).build()) {
      Async.run(loop, main);
    }
    return reports;
  }
}
