package io.dueloop.simulations;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.sim.internal.run.Outcome;
import io.dueloop.testing.ChildJvm;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A seed has one digest, whatever JVM runs it, and whatever has run there before. */
@Tag("slow")
class DigestTest {
  private static final long SEED = Long.getLong("dueloop.sim.seed", 1);

  /** It takes the scenarios in the opposite order. */
  public static final class Elsewhere {
    public static void main(String[] args) throws Exception {
      for (Scenarios scenario : List.of(Scenarios.values()).reversed()) {
        System.out.println(digest(scenario, Long.parseLong(args[0])));
      }
    }
  }

  /** That of the first seed from this one on in which a fault strikes. */
  private static String digest(Scenarios scenario, long first) throws Exception {
    for (long seed = first; seed < first + 10; seed++) {
      Outcome outcome = scenario.withFaults(seed).outcome();
      if (!outcome.begun().isEmpty()) {
        return "digest of %s, seed %d: %x".formatted(scenario, seed, outcome.eventLog().digest());
      }
    }
    throw new AssertionError("No fault has struck " + scenario + ".");
  }

  @Test
  void eachScenarioHasTheSameDigestUnderFaultsInAnotherJvm(@TempDir Path folder) throws Exception {
    List<String> flags = new ArrayList<>(ChildJvm.agentFlags());
    flags.addAll(
        List.of("-Xmx512m", "-XX:+UseParallelGC", "-XX:TieredStopAtLevel=2", "-Dunrelated=1"));
    try (ChildJvm child = new ChildJvm(folder, "", flags, Elsewhere.class, SEED)) {
      List<String> here = new ArrayList<>();
      for (Scenarios scenario : Scenarios.values()) {
        here.add(digest(scenario, SEED));
      }
      assertThat(child.finish(0).lines().filter(line -> line.startsWith("digest of ")))
          .containsExactlyElementsOf(here.reversed());
    }
  }
}
