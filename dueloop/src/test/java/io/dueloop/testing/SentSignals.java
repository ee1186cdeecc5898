package io.dueloop.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** For tests that send HUP or INT to a child, which inherits it if this JVM ignores them. */
public final class SentSignals {
  private static final long HUP_AND_INT = 0b11;

  private SentSignals() {}

  public static void assumeNotIgnored() throws IOException {
    Path status = Path.of("/proc/self/status");
    if (Files.exists(status)) {
      for (String line : Files.readAllLines(status)) {
        if (line.startsWith("SigIgn:")) {
          long ignored = Long.parseUnsignedLong(line.substring("SigIgn:".length()).strip(), 16);
          assumeTrue((ignored & HUP_AND_INT) == 0, "The tests run under nohup or a script's '&'.");
        }
      }
    }
  }
}
