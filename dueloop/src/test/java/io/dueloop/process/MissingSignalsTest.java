package io.dueloop.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.task.Async;
import io.dueloop.testing.ChildJvm;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** JVMs to which a signal cannot come. */
class MissingSignalsTest {
  private static String terminate(String limits, List<String> flags, String signal)
      throws Exception {
    try (ChildJvm child = new ChildJvm(limits, flags, Program.class, signal)) {
      child.awaitOutput("ready");
      child.signal("TERM");
      return child.finish(143);
    }
  }

  @Test
  void withoutJdkUnsupportedSignalsSaysSoAndSigtermStillCleansUp() throws Exception {
    assertThat(terminate("", List.of("--limit-modules", "java.base,jdk.jfr"), "HUP").lines())
        .satisfiesExactly(
            line -> assertThat(line).contains("--add-modules jdk.unsupported"),
            line -> assertThat(line).isEqualTo("ready"),
            line -> assertThat(line).isEqualTo("cleaned up"));
  }

  @Test
  void underXrsEvenASignalThatTheJvmWouldAcceptIsRefused() throws Exception {
    assertThat(terminate("", List.of("-Xrs"), "USR1")).contains("without -Xrs");
  }

  @Test
  void aSignalThatTheParentIgnoredGivesOneWarning() throws Exception {
    assertThat(terminate("-c 0 && trap '' HUP", List.of(), "HUP"))
        .containsOnlyOnce("SIGHUP will never arrive")
        .contains("cleaned up");
  }

  static final class Program {
    public static void main(String[] args) {
      Async.run(
          () -> {
            try {
              Signals.on(EventLoop.current(), args[0], () -> {}).cancel();
              Signals.on(EventLoop.current(), args[0], () -> {});
            } catch (UnsupportedOperationException e) {
              System.out.println(e.getMessage());
            }
            try {
              System.out.println("ready");
              Async.sleep(Duration.ofHours(1));
            } finally {
              System.out.println("cleaned up");
            }
          });
    }
  }
}
