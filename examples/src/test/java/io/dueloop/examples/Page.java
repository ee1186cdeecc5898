package io.dueloop.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A page of the manual, or a part of one. */
record Page(String text) {
  /** What stands between two fences of Markdown. */
  record Block(String language, String text) {}

  private static final Pattern BLOCK = Pattern.compile("```(\\w+)\n(.*?)```", Pattern.DOTALL);

  /** The path starts at the root of the repository. */
  static Page read(String path) throws IOException {
    return new Page(Files.readString(Path.of("..", path)));
  }

  /** The section whose heading starts with that number. */
  Page step(int number) {
    int start = text.indexOf("\n## " + number + ". ");
    return new Page(text.substring(start, text.indexOf("\n## ", start + 1)));
  }

  List<Block> blocks() {
    return BLOCK
        .matcher(text)
        .results()
        .map(block -> new Block(block.group(1), block.group(2)))
        .toList();
  }

  /** Checks that the output has each of the samples, in which three dots stand for any text. */
  void assertShows(String output) {
    List<Block> samples =
        blocks().stream().filter(block -> block.language().equals("text")).toList();
    assertThat(samples).isNotEmpty();
    for (Block sample : samples) {
      assertThat(output)
          .containsSubsequence(
              Stream.of(sample.text().split("\n|\\.\\.\\.", -1))
                  .map(String::strip)
                  .filter(part -> !part.isEmpty())
                  .toList());
    }
  }
}
