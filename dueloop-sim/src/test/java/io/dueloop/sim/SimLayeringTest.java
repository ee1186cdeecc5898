package io.dueloop.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the simulation's packages to their order, which each one's package-info states. */
class SimLayeringTest {
  private static final Path INTERNAL = Path.of("src/main/java/io/dueloop/sim/internal");

  /** Finds the name of an internal package, or of a class of the API. */
  private static final Pattern USED =
      Pattern.compile("import (?:static )?io\\.dueloop\\.sim\\.(?:internal\\.)?(\\w+)[.;]");

  /** Of the API, they use only {@code Fault}, for its kinds, and {@code RoutingProvider}. */
  private static final Map<String, List<String>> MAY_USE =
      Map.of(
          "events", List.of(),
          "disk", List.of("events"),
          "net", List.of("events"),
          "history", List.of("events"),
          "fault", List.of("events", "Fault"),
          "run", List.of("events", "disk", "net", "fault", "Fault", "RoutingProvider"),
          "report", List.of("events", "fault", "history", "run"),
          "search", List.of("events", "fault", "run", "report"));

  @Test
  void everyInternalPackageHasALayerAndADescription() throws IOException {
    try (Stream<Path> packages = Files.list(INTERNAL)) {
      assertThat(packages)
          .allSatisfy(folder -> assertThat(folder.resolve("package-info.java")).exists())
          .extracting(folder -> folder.getFileName().toString())
          .containsExactlyInAnyOrderElementsOf(MAY_USE.keySet());
    }
  }

  @Test
  void anInternalPackageUsesOnlyThoseBelowIt() throws IOException {
    try (Stream<Path> all = Files.walk(INTERNAL)) {
      for (Path source : all.filter(Files::isRegularFile).toList()) {
        String own = INTERNAL.relativize(source).getName(0).toString();
        assertThat(USED.matcher(Files.readString(source)).results().map(found -> found.group(1)))
            .as(source.toString())
            .filteredOn(used -> !used.equals(own))
            .isSubsetOf(MAY_USE.get(own));
      }
    }
  }
}
