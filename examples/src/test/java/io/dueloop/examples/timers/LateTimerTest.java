package io.dueloop.examples.timers;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.testing.ChildJvm;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class LateTimerTest {
  @Test
  void theWarningsAndThePageNameTheBlockerAndItsLine(@TempDir Path folder) throws Exception {
    Path page = folder.resolve("page.html");
    assertThat(ChildJvm.run(LateTimer.class, page.toString()))
        .containsSubsequence(
            "LateTimer$BlockingRequest has been blocking loop",
            "SilentServer.request(SilentServer.java:",
            "The request timed out",
            "LateTimer$BlockingRequest blocked loop",
            "1 timer behind it runs",
            "LateTimer.main(LateTimer.java:",
            "Hello World",
            "The timer was due at",
            "The timeline is in " + page);
    assertThat(page).content().contains("LateTimer$BlockingRequest", "SilentServer.request(");
  }

  @Test
  void withTheRequestOnAnotherThreadTheTimerDoesNotWaitForIt() throws Exception {
    assertThat(ChildJvm.run(LateTimerFixed.class))
        .containsSubsequence("Hello World", "The timer was due at", "The request timed out");
  }
}
