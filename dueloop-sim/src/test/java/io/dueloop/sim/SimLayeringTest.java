package io.dueloop.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the simulation's packages to their order in docs/internals/architecture.md. */
class SimLayeringTest {
  private static final Path INTERNAL = Path.of("src/main/java/io/dueloop/sim/internal");
  private static final Pattern IMPORTED_PACKAGE =
      Pattern.compile("import (?:static )?io\\.dueloop\\.(sim[a-z.]*)\\.[A-Z]");

  @Test
  void anInternalPackageUsesNoOtherOfTheSimulationButTheEvents() throws IOException {
    try (Stream<Path> all = Files.walk(INTERNAL)) {
      assertThat(all.filter(Files::isRegularFile))
          .isNotEmpty()
          .allSatisfy(
              source ->
                  assertThat(
                          IMPORTED_PACKAGE
                              .matcher(Files.readString(source))
                              .results()
                              .map(found -> found.group(1)))
                      .as(source.toString())
                      .isSubsetOf(
                          "sim.internal.events",
                          "sim.internal." + INTERNAL.relativize(source).getName(0)));
    }
  }
}
