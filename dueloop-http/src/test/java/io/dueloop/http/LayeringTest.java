package io.dueloop.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayeringTest {
  private static final Path SOURCES = Path.of("src/main/java/io/dueloop/http");
  private static final Pattern USE = Pattern.compile("io\\.dueloop\\.http\\.internal\\.(\\w+)");

  /** Each package of the implementation, and the others that it may use. */
  private static final Map<String, List<String>> MAY_USE =
      Map.of(
          "message", List.of(),
          "wire", List.of("message"),
          "websocket", List.of("message", "wire"),
          "server", List.of("message", "wire", "websocket"),
          "client", List.of("message", "wire", "websocket"));

  private static List<Path> sources(Path folder, int depth) throws IOException {
    try (Stream<Path> files = Files.walk(folder, depth)) {
      List<Path> found = files.filter(Files::isRegularFile).toList();
      assertThat(found).isNotEmpty();
      return found;
    }
  }

  @Test
  void eachPackageUsesOnlyThoseBelowIt() throws IOException {
    for (Path file : sources(SOURCES.resolve("internal"), 2)) {
      String layer = file.getName(file.getNameCount() - 2).toString();
      assertThat(MAY_USE).containsKey(layer);
      assertThat(USE.matcher(Files.readString(file)).results().map(use -> use.group(1)))
          .as("what %s uses", file)
          .filteredOn(used -> !used.equals(layer))
          .isSubsetOf(MAY_USE.getOrDefault(layer, List.of()));
    }
  }

  @Test
  void theApiKnowsNothingOfNetty() throws IOException {
    for (Path file : sources(SOURCES, 1)) {
      assertThat(file).content().doesNotContain("io.netty");
    }
  }
}
