package io.dueloop.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;

/** The project of a reader who saves each file that a page shows, and applies each change. */
final class ReaderProject {
  private static final Pattern TYPE_NAME = Pattern.compile("(?:class|record) (\\w+)");
  private static final String DIAGRAMS = "dueloop.sim.dir";

  private final Path folder;
  private final Map<String, String> sources = new TreeMap<>();

  ReaderProject(Path folder) {
    this.folder = folder;
  }

  /** Puts the imports at the top of each file that the page shows. */
  void follow(Page page, String imports) {
    for (Page.Block block : page.blocks()) {
      if (block.language().equals("java")) {
        String name = TYPE_NAME.matcher(block.text()).results().findFirst().orElseThrow().group(1);
        sources.put(name, imports + block.text());
      } else if (block.language().equals("diff")) {
        replace(side(block.text(), "+"), side(block.text(), "-"));
      }
    }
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

  /** Runs a program from its source file, in a JVM of its own. */
  Process start(String program, String... arguments) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> command =
        new ArrayList<>(List.of(java, "-cp", System.getProperty("java.class.path"), save(program)));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command).redirectErrorStream(true).start();
  }

  /** Each of those classes must have one test. */
  void assertPasses(String... testClasses) throws Exception {
    compile();
    for (String testClass : testClasses) {
      Events tests = run(testClass);
      assertThat(tests.failed().list()).isEmpty();
      assertThat(tests.succeeded().count()).isOne();
    }
  }

  /** Returns the message with which the one test of that class fails. */
  String failureOf(String testClass) throws Exception {
    compile();
    Events failed = run(testClass).failed();
    assertThat(failed.count()).isOne();
    TestExecutionResult result = failed.list().get(0).getRequiredPayload(TestExecutionResult.class);
    return result.getThrowable().orElseThrow().getMessage();
  }

  private String save(String name) throws IOException {
    return Files.writeString(folder.resolve(name + ".java"), sources.get(name)).toString();
  }

  private void compile() throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", folder.toString()));
    for (String name : sources.keySet()) {
      arguments.add(save(name));
    }
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, arguments.toArray(String[]::new));
    assertThat(status).as(errors.toString(UTF_8)).isZero();
  }

  private Events run(String testClass) throws IOException, ClassNotFoundException {
    System.setProperty(DIAGRAMS, folder.toString());
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
      return EngineTestKit.engine("junit-jupiter")
          .selectors(selectClass(loader.loadClass(testClass)))
          .execute()
          .testEvents();
    } finally {
      System.clearProperty(DIAGRAMS);
    }
  }
}
