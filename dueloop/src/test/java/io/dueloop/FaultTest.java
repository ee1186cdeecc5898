package io.dueloop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A hostile machine, and great numbers. The programs are in {@link Faults}. */
@EnabledOnOs(OS.LINUX)
class FaultTest {
  private static final TaskThreads FASTEST = LoopFixture.kinds().get(0);

  private static ChildJvm start(String fault, String limits, String... flags) throws IOException {
    return new ChildJvm(limits, List.of(flags), Faults.class, fault, FASTEST);
  }

  @Test
  void withNoDescriptorLeftCallsFailAndLaterWorkAgain() throws Exception {
    try (ChildJvm child = start("descriptors", "-n 200")) {
      assertThat(child.finish(0).lines())
          .containsExactly(
              "[worked, worked, worked]",
              "[UncheckedIOException, UncheckedIOException, ConnectException]",
              "[worked, worked, worked]");
    }
  }

  @Test
  void withNoThreadLeftCallsFailAndLaterWorkAgain() throws Exception {
    try (ChildJvm child = start("threads", "-v 20000000", "-Xss512m", "-Xlog:disable")) {
      assertThat(child.finish(0).lines())
          .containsExactly(
              "[OutOfMemoryError, OutOfMemoryError, OutOfMemoryError]", "[worked, worked, worked]");
    }
  }

  @Test
  void aTaskThatGetsNoThreadFailsAndDisturbsNoOther() throws Exception {
    try (ChildJvm child = start("task threads", "-v 20000000", "-Xss512m", "-Xlog:disable")) {
      assertThat(child.finish(0).lines()).containsExactly("OutOfMemoryError input", "[]");
    }
  }

  @ParameterizedTest
  @MethodSource("io.dueloop.testing.LoopFixture#kinds")
  @Tag("slow")
  void aStackOverflowFailsOnlyItsCallbackOrTask(TaskThreads threads) throws Exception {
    assumeTrue(
        threads != TaskThreads.VIRTUAL || Runtime.version().feature() >= 25,
        "a limit that docs/reference/limits.md states");
    try (ChildJvm child =
        new ChildJvm("", List.of("-Xss200k"), Faults.class, "overflow", threads)) {
      assertThat(child.finish(0).lines())
          .containsExactly("{StackOverflowError=80} lost 0 pending 0 closed true");
    }
  }

  @Test
  void ifTheExceptionHandlerOverflowsItsStackBothFailuresAreLogged() throws Exception {
    try (ChildJvm child = start("handler", "", "-XX:MaxJavaStackTraceDepth=5")) {
      assertThat(child.finish(0))
          .contains("in a callback", "in a task", "StackOverflowError")
          .endsWith("went on\n");
    }
  }

  @Test
  void sigtermInTheMiddleOfAWriteLeavesThePeerWholeRecords() throws Exception {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
        ChildJvm child =
            new ChildJvm("", List.of(), Faults.class, "write", FASTEST, listener.getLocalPort());
        Socket peer = listener.accept()) {
      child.awaitOutput("stuck");
      child.signal("TERM");
      child.awaitOutput("cleaned up");
      byte[] received = peer.getInputStream().readAllBytes();
      child.finish(143);
      assertThat(received.length % Faults.RECORD).isZero();
      assertThat(received).isNotEmpty();
      assertThat(
              IntStream.range(0, received.length)
                  .allMatch(i -> received[i] == (byte) (i / Faults.RECORD)))
          .isTrue();
    }
  }

  @Test
  @Tag("slow")
  void afterSigstopAndSigcontTimersCatchUpInOrderAndNobodyIsBlamed() throws Exception {
    try (ChildJvm child = start("pause", "")) {
      child.awaitOutput("running");
      child.signal("STOP");
      Threads.block(1500);
      child.signal("CONT");
      assertThat(child.finish(0)).contains("wrong [] crowded ticks 0 stalls 0 caught up true");
    }
  }

  @Test
  @Tag("slow")
  void tenMillionTimersFireInOrderInOneGibibyte() throws Exception {
    try (ChildJvm child = start("timers", "", "-Xms1g", "-Xmx1g")) {
      assertThat(child.finish(0).lines()).containsExactly("10000000 in order and on time");
    }
  }

  @Test
  @Tag("slow")
  void tenThousandLoopsLeakNothing() throws Exception {
    try (ChildJvm child = start("loops", "")) {
      assertThat(child.finish(0)).contains("MiB 0 descriptors 0 threads 0[]");
    }
  }
}
