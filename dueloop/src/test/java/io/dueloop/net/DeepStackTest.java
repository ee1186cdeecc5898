package io.dueloop.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.net.NetFixture.Pair;
import io.dueloop.net.NetFixture.Security;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.Certificates;
import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.LoopFixture;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A read runs on the task's own stack, which may be nearly full. */
class DeepStackTest {
  @Test
  @Tag("slow")
  void aStackOverflowInAReadLosesNoByte() throws Exception {
    // With no reserved pages, the JVM delays no overflow: see the limits in
    // docs/reference/limits.md.
    List<String> flags = List.of("-Xss256k", "-XX:TieredStopAtLevel=1", "-XX:StackReservedPages=0");
    try (ChildJvm child = new ChildJvm("", flags, Child.class)) {
      List<String> outcomes =
          child.finish(0).lines().filter(line -> line.startsWith("outcomes of")).toList();
      assertThat(outcomes.toString())
          .contains("intact", "read")
          .doesNotContain("failed", "lost", "garbled");
    }
  }

  static final class Child {
    private static final Duration LIMIT = ofSeconds(10);

    private final Connection connection;
    private byte[] reply;
    private int framesToLeave;

    private Child(Connection connection, int framesToLeave) {
      this.connection = connection;
      this.framesToLeave = framesToLeave;
    }

    public static void main(String[] args) throws Exception {
      Certificates.server(); // Making them would stall a loop.
      for (TaskThreads threads : LoopFixture.kinds()) {
        // Before Java 25, a virtual thread that awaits on a nearly full stack can stall.
        if (threads != TaskThreads.VIRTUAL || Runtime.version().feature() >= 25) {
          try (EventLoop loop = EventLoop.builder().taskThreads(threads).build()) {
            for (Security security : List.of(Security.NONE, Security.TLS_13)) {
              Set<String> outcomes = Async.run(loop, () -> sweep(security));
              System.out.println("outcomes of " + threads + " " + security + ": " + outcomes);
            }
          }
        }
      }
    }

    /** The first round has room to load the classes. */
    private static Set<String> sweep(Security security) throws Exception {
      Set<String> outcomes = new TreeSet<>();
      for (int frames = 2_000;
          frames >= 0 && !outcomes.contains("lost");
          frames -= Math.max(2, frames / 8)) {
        Pair pair = NetFixture.pair(security);
        Task<?> echo = Async.spawn(() -> NetFixture.echo(pair.server()));
        outcomes.add(new Child(pair.client(), frames).ask());
        echo.cancel();
        pair.server().abort();
        pair.client().abort();
      }
      return outcomes;
    }

    private String ask() throws Exception {
      connection.write("hello");
      descend();
      try {
        byte[] bytes =
            reply != null ? reply : Async.timeout(LIMIT, () -> connection.readExactly(5));
        return !new String(bytes, UTF_8).equals("hello")
            ? "garbled"
            : reply != null ? "read" : "intact";
      } catch (TimeoutException e) {
        return "lost";
      } catch (IOException e) {
        connection.close();
        Async.waitFor(connection.closed(), LIMIT);
        return "failed";
      }
    }

    /** Overflows the stack, and reads on the way back. */
    @SuppressWarnings("InfiniteRecursion")
    private void descend() {
      try {
        descend();
      } catch (StackOverflowError full) {
        // This is the deepest frame.
      }
      if (framesToLeave-- == 0) {
        try {
          reply = connection.readExactly(5);
        } catch (StackOverflowError | IOException e) {
          // The next read tells what became of the bytes.
        }
      }
    }
  }
}
