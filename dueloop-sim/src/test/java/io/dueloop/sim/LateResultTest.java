package io.dueloop.sim;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.task.Async;
import io.dueloop.task.Body;
import io.dueloop.task.Task;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LateResultTest extends SimFixture {
  @Test
  void aResultThatComesAsItsTaskIsCancelledIsClosedAsBlockingWorkOfItsHost() {
    explore(
        20,
        sim ->
            sim.client(
                "app",
                host -> {
                  EventLoop loop = EventLoop.current();
                  List<Task<?>> callers = new ArrayList<>();
                  List<Boolean> closedOnLoop = new ArrayList<>();
                  Body<AutoCloseable, RuntimeException> open =
                      () -> {
                        loop.execute(callers.get(0)::cancel);
                        return () -> closedOnLoop.add(loop.inLoop());
                      };
                  callers.add(Async.spawn(() -> Async.toThread(open)));
                  Async.sleep(ofSeconds(1));
                  assertThat(callers.get(0).isCancelled()).isTrue();
                  assertThat(closedOnLoop).containsExactly(false);
                }));
  }
}
