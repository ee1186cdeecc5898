package io.dueloop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dueloop.testing.ChildJvm;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Our threads, in JVMs that are short of something. The programs are in {@link ThreadFaults}. */
class ThreadFaultTest {
  private static List<String> linesOf(List<String> flags, Object... args) throws Exception {
    try (ChildJvm child = new ChildJvm("", flags, ThreadFaults.class, args)) {
      return child.finish(0).lines().toList();
    }
  }

  @Test
  void withoutContinuationsAnotherKindOfThreadIsChosen() throws Exception {
    assumeTrue(TaskThreads.CARRIED.isAvailable());
    assertThat(linesOf(List.of("-XX:+UnlockExperimentalVMOptions", "-XX:-VMContinuations"), "kind"))
        .containsExactly("VIRTUAL");
  }

  @Test
  void workRunsUnderItsCallersLoaderAndSharedThreadsKeepNothingOfTheirStarter() throws Exception {
    assertThat(linesOf(List.of(), "starter"))
        .containsExactly(
            "first caller's loader: true",
            "second caller's loader: true",
            "[group system, priority 5, system loader true]",
            "loader collected");
  }
}
