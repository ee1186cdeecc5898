package io.dueloop.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;

/** The project of a reader who saves each file of docs/tutorial.md, and applies each change. */
final class TutorialProject {
  private static final Path PAGE = Path.of("../docs/tutorial.md");

  private static final Pattern BLOCK = Pattern.compile("```(\\w+)\n(.*?)```", Pattern.DOTALL);
  private static final Pattern CLASS_NAME = Pattern.compile("class (\\w+)");

  private final Path folder;
  private final Map<String, String> sources = new TreeMap<>();

  /** Follows the page to the end of that step, and compiles the result into the folder. */
  TutorialProject(int step, Path folder) throws IOException {
    this.folder = folder;
    String page = Files.readString(PAGE);
    int end = page.indexOf("\n## ", page.indexOf("\n## " + step + ". ") + 1);
    for (MatchResult block : BLOCK.matcher(page.substring(0, end)).results().toList()) {
      if (block.group(1).equals("java")) {
        save(block.group(2));
      } else if (block.group(1).equals("diff")) {
        replace(side(block.group(2), "+"), side(block.group(2), "-"));
      }
    }
    compile();
  }

  /** The lines of the page's only sample of output. */
  static List<String> shownOutput() throws IOException {
    return BLOCK
        .matcher(Files.readString(PAGE))
        .results()
        .filter(block -> block.group(1).equals("text"))
        .flatMap(block -> block.group(2).lines())
        .toList();
  }

  private void save(String source) {
    sources.put(CLASS_NAME.matcher(source).results().findFirst().orElseThrow().group(1), source);
  }

  /** What a diff shows, without the lines that have that mark. */
  private static String side(String diff, String without) {
    return diff.lines()
        .filter(line -> !line.startsWith(without))
        .map(line -> line.substring(1))
        .collect(Collectors.joining("\n"));
  }

  /** Edits the one file that has that text. */
  void replace(String before, String after) {
    assertThat(sources.values())
        .as("files with %s", before)
        .filteredOn(source -> source.contains(before))
        .hasSize(1);
    sources.replaceAll((name, source) -> source.replace(before, after));
  }

  void compile() throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", folder.toString()));
    for (Map.Entry<String, String> source : sources.entrySet()) {
      Path file = folder.resolve(source.getKey() + ".java");
      arguments.add(Files.writeString(file, source.getValue()).toString());
    }
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, arguments.toArray(String[]::new));
    assertThat(status).as(errors.toString(UTF_8)).isZero();
  }

  /** Starts the server on a free port, in a JVM of its own. */
  Process startServer() throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = folder + File.pathSeparator + System.getProperty("java.class.path");
    return new ProcessBuilder(java, "-cp", classPath, "EchoServer", "0")
        .redirectErrorStream(true)
        .start();
  }

  Events runTests(String testClass) throws IOException, ClassNotFoundException {
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
      return EngineTestKit.engine("junit-jupiter")
          .selectors(selectClass(loader.loadClass(testClass)))
          .execute()
          .testEvents();
    }
  }
}
