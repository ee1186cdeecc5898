package io.dueloop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dueloop.testing.ChildJvm;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Our threads, in JVMs that are short of something. The programs are in {@link ThreadFaults}. */
class ThreadFaultTest {
  private static List<String> linesOf(List<String> flags, Object... args) throws Exception {
    try (ChildJvm child = new ChildJvm("", flags, ThreadFaults.class, args)) {
      return child.finish(0).lines().toList();
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("io.dueloop.testing.LoopFixture#kinds")
  void aFullHeapHangsNoRunAndAfterwardsEveryThreadWorks(TaskThreads threads) throws Exception {
    assertThat(linesOf(List.of("-Xmx24m", "-XX:+UseSerialGC"), "heap", threads))
        .containsSubsequence(
            "task: OutOfMemoryError",
            "worker: OutOfMemoryError",
            "returned",
            "closed: true",
            "run ended",
            "started: closed after OutOfMemoryError",
            "worker works",
            "watchdog works");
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
