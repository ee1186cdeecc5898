package io.dueloop.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledForJreRange;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random calls, legal and not, made in a real directory and on a simulated disk. Which of two
 * mistakes a call reports varies between JDKs, and the disk follows 17 and 25.
 */
@EnabledOnOs(OS.LINUX)
@DisabledForJreRange(minVersion = 18, maxVersion = 24)
class DiskDifferentialTest extends SimFixture {
  @TempDir Path real;

  @Test
  void theResultsTheExceptionsAndTheFilesAreTheSame() throws IOException {
    compare(0, 15);
  }

  @Test
  @Tag("slow")
  void soTheyAreForManyMoreSeeds() throws IOException {
    compare(15, 150);
  }

  private void compare(int firstSeed, int endSeed) throws IOException {
    List<String> differences = new ArrayList<>();
    for (int seed = firstSeed; seed < endSeed; seed++) {
      List<String> expected = FileScript.play(seed, real);
      List<String> actual = simulate(seed);
      String heading = "\nseed " + seed;
      IntStream.range(0, expected.size())
          .filter(i -> !expected.get(i).equals(actual.get(i)))
          .limit(1)
          .mapToObj(i -> heading + "\n  real " + expected.get(i) + "\n  sim  " + actual.get(i))
          .forEach(differences::add);
    }
    assertThat(differences).isEmpty();
  }

  private List<String> simulate(int seed) {
    List<List<String>> logs = new ArrayList<>();
    explore(1, sim -> sim.client("app", host -> logs.add(FileScript.play(seed, host.disk()))));
    return logs.get(0);
  }
}
