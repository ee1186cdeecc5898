package io.dueloop.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the how-tos for libraries and patterns to the code that this module's tests run. */
class RecipesPageTest {
  @ParameterizedTest
  @ValueSource(strings = {"libraries.md", "patterns.md"})
  void everySnippetStandsInTheSource(String page) throws IOException {
    List<String> sources = new ArrayList<>();
    try (Stream<Path> files = Files.walk(Path.of("src"))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".java")).toList()) {
        sources.add(withoutLayout(Files.readString(file)));
      }
    }
    List<String> snippets =
        Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
            .matcher(Files.readString(Path.of("../docs/how-to", page)))
            .results()
            .map(match -> match.group(1))
            .toList();
    assertThat(snippets).isNotEmpty();
    assertThat(snippets)
        .filteredOn(
            snippet -> sources.stream().noneMatch(it -> it.contains(withoutLayout(snippet))))
        .as("snippets that are in no source file")
        .isEmpty();
  }

  /** The page may break its lines elsewhere than the formatter does. */
  private static String withoutLayout(String code) {
    return code.replaceAll("\\s+", "");
  }
}
