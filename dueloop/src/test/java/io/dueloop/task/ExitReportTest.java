package io.dueloop.task;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.VirtualClock;
import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.OnFastestKind;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

/** What goes wrong after SIGTERM is on standard error. */
@OnFastestKind
class ExitReportTest {
  private final TaskThreads threads;

  ExitReportTest(TaskThreads threads) {
    this.threads = threads;
  }

  private String terminate(String cleanUp) throws Exception {
    try (ChildJvm child = new ChildJvm("", List.of(), Program.class, threads, cleanUp)) {
      child.awaitOutput("ready");
      child.signal("TERM");
      return child.finish(143);
    }
  }

  @Test
  void aCleanUpThatThrows() throws Exception {
    assertThat(terminate("throws")).containsOnlyOnce("IOException: could not clean up");
  }

  @Test
  void aCleanUpThatOutlastsItsTimeAndTheTasksThatAreAbandoned() throws Exception {
    assertThat(terminate("lasts"))
        .contains("ran out for task 'main'", "Program.cleanUp(", "abandons", "task 'other'");
  }

  static final class Program {
    public static void main(String[] args) throws Exception {
      VirtualClock clock = new VirtualClock();
      EventLoop loop =
          EventLoop.builder().clock(clock).taskThreads(TaskThreads.valueOf(args[0])).build();
      assertThat(Logger.getLogger("").getHandlers()).isNotEmpty();
      Async.run(
          loop,
          () -> {
            Async.spawn("other", () -> Async.sleep(Timeout.NEVER));
            try (Closeable resource = () -> cleanUp(args[1])) {
              System.out.println("ready");
              Async.sleep(Timeout.NEVER);
            }
          });
    }

    private static void cleanUp(String how) throws IOException {
      // This throws if the shutdown hooks have been started, the logging's own among them.
      Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
      Async.sleep(how.equals("lasts") ? ofHours(1) : ofMillis(1));
      throw new IOException("could not clean up");
    }
  }
}
