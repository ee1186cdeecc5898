package io.dueloop.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class LateTimerTest {
  @Test
  void theWarningNamesTheBlockerAndTheLineThatScheduledIt() throws Exception {
    assertThat(outputOf(LateTimer.class))
        .containsSubsequence(
            "The request timed out",
            "LateTimer$BlockingRequest blocked loop",
            "1 timer behind it runs",
            "LateTimer.main(LateTimer.java:",
            "Hello World",
            "The timer was due at");
  }

  private static String outputOf(Class<?> example) throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process process =
        new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), example.getName())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
