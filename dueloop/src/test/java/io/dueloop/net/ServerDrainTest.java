package io.dueloop.net;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.VirtualClock;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.CancelledError;
import io.dueloop.task.LoopService;
import io.dueloop.task.Promise;
import io.dueloop.task.TaskGroup;
import io.dueloop.testing.ChildJvm;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** How a server's grace and the grace of a cancelled main task go together. */
class ServerDrainTest {
  private static final Duration DRAIN = ofSeconds(25);

  private final VirtualClock clock = new VirtualClock();
  private final List<String> log = new ArrayList<>();
  private final EventLoop.Builder builder =
      EventLoop.builder().clock(clock).stallThreshold(ofHours(1)).exceptionHandler(this::failed);

  private void failed(LoopFailure failure) {
    note(failure.message().contains("ran out for task 'main'") ? "overdue" : failure.toString());
  }

  private void note(String what) {
    log.add(what + " at " + clock.nanos() / 1_000_000_000);
  }

  /** A server with one connection, whose handler runs {@code work} once the drain has begun. */
  private static Server busy(Action<Exception> work) throws IOException {
    Promise<Server> draining = new Promise<>(EventLoop.current());
    Server server =
        Net.listen(
            new InetSocketAddress("127.0.0.1", 0),
            connection -> {
              connection.write("hello\n");
              draining.await();
              work.run();
            });
    server.stopping().onDone(() -> draining.complete(server));
    try (Connection peer = Net.connect(server.address())) {
      assertThat(peer.readLine()).isEqualTo("hello");
    }
    return server;
  }

  private Server busyFor(int seconds) throws IOException {
    return busy(
        () -> {
          Async.sleep(ofSeconds(seconds));
          note("served");
        });
  }

  /** Has the loop's thread interrupted, which cancels main as a signal does. */
  private void serveAndStop(Server server, Thread runner) {
    EventLoop.current().callSoon(runner::interrupt);
    server.serveForever(DRAIN);
  }

  private void run(int busySeconds, Action<Exception> cleanUp) {
    Thread runner = Thread.currentThread();
    Action<Exception> main =
        () -> {
          try {
            serveAndStop(busyFor(busySeconds), runner);
          } finally {
            cleanUp.run();
          }
        };
    assertThatThrownBy(() -> Async.run(builder, main)).isInstanceOf(CancelledError.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void theDefaultGraceCountsFromTheEndOfTheDrain() {
    run(7, () -> Async.sleep(ofDays(1)));
    assertThat(log).containsExactly("served at 7", "overdue at 12");
  }

  @Test
  void aDrainThatRunsOutLeavesTheDefaultGraceToo() {
    run(26, () -> Async.sleep(ofDays(1)));
    assertThat(log).containsExactly("overdue at 30");
  }

  @Test
  void aGraceThatWasSetBoundsTheDrain() {
    builder.shutdownGrace(ofSeconds(5));
    run(7, () -> {});
    assertThat(log).containsExactly("overdue at 5");
  }

  @Test
  void aServiceWaitsForDrainsSideBySideAndInTurn() throws Exception {
    LoopService service =
        LoopService.start(
            builder,
            () -> {
              Server first = busyFor(8);
              Server second = busyFor(24);
              Server last = busyFor(20);
              EventLoop.current().callLater(ofSeconds(1), EventLoop.current()::stop);
              try {
                TaskGroup.run(
                    tasks -> {
                      tasks.spawn(() -> first.serveForever(DRAIN));
                      tasks.spawn(() -> second.serveForever(DRAIN));
                    });
              } finally {
                last.shutdown(DRAIN);
              }
            });
    service.ended().get();
    service.close();
    assertThat(log).containsExactly("served at 9", "served at 25", "served at 45");
  }

  /** Its drain outlasts the 12 s after which a stop would take a loop to be blocked. */
  static final class Program {
    public static void main(String[] args) throws IOException {
      Async.run(
          () -> {
            Server server =
                busy(
                    () -> {
                      Async.sleep(ofSeconds(13));
                      System.out.println("served");
                    });
            System.out.println("ready");
            server.serveForever(DRAIN);
          });
    }
  }

  @Test
  @Tag("slow")
  @DisabledOnOs(OS.WINDOWS)
  void sigtermWaitsForTheDrain() throws Exception {
    try (ChildJvm child = new ChildJvm("", List.of(), Program.class)) {
      child.awaitOutput("ready");
      child.signal("TERM");
      assertThat(child.finish(143)).contains("served").doesNotContain("abandons", "ran out");
    }
  }
}
