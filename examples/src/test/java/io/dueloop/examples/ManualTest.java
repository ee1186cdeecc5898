package io.dueloop.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the README, the manual and the Javadoc's snippets to the code. */
class ManualTest {
  private static final Path ROOT = Path.of("..");

  /** The pages whose code is also run: by the recipes, by ReadmeTest and by TutorialTest. */
  private static final List<String> TESTED_ELSEWHERE =
      List.of(
          "README.md", "docs/how-to/libraries.md", "docs/how-to/patterns.md", "docs/tutorial.md");

  private static final String IMPORTS =
      """
      import io.dueloop.*; import io.dueloop.task.*; import io.dueloop.sync.*; import io.dueloop.net.*;
      import io.dueloop.sim.*; import io.dueloop.process.*; import io.dueloop.trace.*; import io.dueloop.micrometer.*; import io.dueloop.junit.*; import io.dueloop.netty.*;
      import io.netty.bootstrap.*; import io.netty.channel.ChannelFuture; import io.netty.channel.ChannelHandler;
      import io.netty.channel.socket.nio.*; import java.net.*; import java.nio.*; import java.nio.file.*;
      import java.time.*; import java.util.*; import java.util.concurrent.*; import java.util.concurrent.atomic.*;
      import java.nio.channels.FileChannel; import io.dueloop.http.*;
      import static org.junit.jupiter.api.Assertions.*;
      """;

  /** What a snippet may take as given. */
  private static final String GIVEN =
      """
      EventLoop loop; AsyncQueue<String> queue; List<String> names; String url, first, second; Duration idle;
      SocketAddress address; ChannelHandler initializer; Session session; io.micrometer.core.instrument.MeterRegistry registry;
      interface Session { CompletableFuture<Void> logOut(); }
      abstract String fetch(String name); abstract String download(String url); abstract void handle(String item);
      """;

  private static List<Path> files(String glob) throws IOException {
    try (Stream<Path> all = Files.walk(ROOT)) {
      return all.filter(
              path ->
                  ROOT.getFileSystem()
                      .getPathMatcher("glob:" + glob)
                      .matches(ROOT.relativize(path)))
          .toList();
    }
  }

  private static List<Path> pages() throws IOException {
    return files("{README.md,docs/**.md,conformance/README.md,conformance/tcp/README.md}");
  }

  private static List<MatchResult> matches(Path file, String regex) throws IOException {
    return Pattern.compile(regex, Pattern.DOTALL)
        .matcher(Files.readString(file))
        .results()
        .toList();
  }

  @Test
  void everySnippetCompiles(@TempDir Path folder) throws IOException {
    List<String> snippets = new ArrayList<>();
    for (Path page : pages()) {
      if (!TESTED_ELSEWHERE.contains(ROOT.relativize(page).toString())) {
        matches(page, "```java\n(.*?)```").forEach(match -> snippets.add(match.group(1)));
      }
    }
    for (Path source : files("dueloop*/src/main/java/**.java")) {
      matches(source, "<pre>\\{@code\n(.*?)}</pre>")
          .forEach(match -> snippets.add(match.group(1).replaceAll("(?m)^ *\\*", "")));
    }
    List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", folder.toString()));
    for (String snippet : snippets) {
      Matcher program = Pattern.compile("public class (\\w+)").matcher(snippet);
      boolean whole = program.find();
      String name = whole ? program.group(1) : "Snippet" + arguments.size();
      String members =
          snippet.startsWith("@") ? snippet : "void run() throws Exception {\n" + snippet + "}";
      String source =
          whole ? snippet : IMPORTS + "abstract class " + name + " {" + GIVEN + members + "}";
      arguments.add(Files.writeString(folder.resolve(name + ".java"), source).toString());
    }
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, arguments.toArray(String[]::new));
    assertThat(status).as(errors.toString(UTF_8)).isZero();
    assertThat(snippets).hasSizeGreaterThan(15);
  }

  @Test
  void everyLinkLeadsToAFileAndAHeading() throws IOException {
    for (Path page : pages()) {
      for (MatchResult link : matches(page, "]\\(([^)#:]*)#?([^):]*)\\)")) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        assertThat(target).as("a link in %s", page).exists();
        if (!link.group(2).isEmpty()) {
          assertThat(matches(target, "\n#+ ([^\n]*)"))
              .as("the headings of %s", target)
              .map(
                  heading ->
                      heading
                          .group(1)
                          .toLowerCase(Locale.ROOT)
                          .replaceAll("[^\\w -]", "")
                          .replace(' ', '-'))
              .contains(link.group(2));
        }
      }
    }
  }

  @Test
  void theIndexListsEveryPage() throws IOException {
    Path index = ROOT.resolve("docs/README.md");
    List<Path> listed =
        matches(index, "]\\(([^)#]+)\\)").stream()
            .map(link -> index.resolveSibling(link.group(1)))
            .toList();
    assertThat(files("docs/**.md"))
        .contains(ROOT.resolve("docs/guide/loop.md"))
        .filteredOn(page -> !page.equals(index))
        .isSubsetOf(listed);
  }

  @Test
  void thePageOfExamplesListsEveryProgram() throws IOException {
    List<MatchResult> programs =
        matches(ROOT.resolve("bin/example"), "\n([a-z-]+) +(?:[a-z]+\\.)*[A-Z]\\w+ +[A-Z]");
    assertThat(
            matches(ROOT.resolve("docs/examples.md"), "\n\\| `([a-z-]+)[^\n]*\\.java\\) \\|")
                .stream())
        .map(row -> row.group(1))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(programs.stream().map(row -> row.group(1)).toList());
  }

  @Test
  void everyGuaranteeNamesATestThatExists() throws IOException {
    List<Path> tests = files("*/src/test/java/**Test.java");
    List<MatchResult> named =
        matches(ROOT.resolve("docs/reference/guarantees.md"), "`(\\w+Test)\\.?(\\w*)`");
    for (MatchResult name : named) {
      // Two modules may each have a class of that name, but only one may have the method.
      List<Path> found = new ArrayList<>();
      for (Path test : tests) {
        if (test.endsWith(name.group(1) + ".java")
            && !matches(test, "void " + name.group(2)).isEmpty()) {
          found.add(test);
        }
      }
      assertThat(found).as(name.group()).hasSize(1);
    }
    assertThat(named).isNotEmpty();
  }
}
