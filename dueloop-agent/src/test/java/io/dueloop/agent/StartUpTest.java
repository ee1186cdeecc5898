package io.dueloop.agent;

import static java.io.File.pathSeparator;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.sim.Simulation;
import io.dueloop.testing.ChildJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a JVM says that was started in a wrong way. */
class StartUpTest {
  private static final String CLASS_PATH = System.getProperty("java.class.path");
  private static final String AGENT = ChildJvm.ownAgent();

  public static final class Search {
    public static void main(String[] args) {
      Simulation.explore(1, sim -> sim.process("idle", Idle.class));
    }
  }

  public static final class Idle {
    public static void main(String[] args) {}
  }

  private static String failure(String... flags) throws Exception {
    try (ChildJvm child = new ChildJvm("", List.of(flags), Search.class)) {
      String output = child.finish(1);
      assertThat(output).doesNotContain("FATAL ERROR", "ASSERTION FAILED");
      return output;
    }
  }

  private static String placeOf(Class<?> type) throws Exception {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }

  private static void assertGivesTheFlags(String output) {
    assertThat(output)
        .contains(
            "<argLine>\"-javaagent:${io.dueloop:dueloop-agent:jar}\" -XX:+UnlockExperimentalVMOptions -XX:hashCode=2</argLine>",
            "@{argLine}",
            "tasks.test {");
  }

  @Test
  void aProcessWithoutTheAgentGetsTheFlags() throws Exception {
    String output = failure();
    assertThat(output).contains("sim.process needs the agent.");
    assertGivesTheFlags(output);
  }

  @Test
  @Tag("slow")
  void theAgentWithoutEqualHashesGetsTheFlags() throws Exception {
    String output = failure(AGENT);
    assertThat(output).contains("The agent needs -XX:hashCode=2");
    assertGivesTheFlags(output);
  }

  @Test
  void aMissingSimulatorIsNamed() throws Exception {
    String simulator = placeOf(Simulation.class);
    String rest =
        Stream.of(CLASS_PATH.split(pathSeparator))
            .filter(entry -> !entry.equals(simulator))
            .collect(joining(pathSeparator));
    assertThat(failure(AGENT, "-cp", rest))
        .startsWith("dueloop-agent needs dueloop-sim")
        .hasLineCount(1);
  }

  @Test
  void aSimulatorOfAnotherVersionIsNamed(@TempDir Path jars) throws Exception {
    for (String module : List.of("agent", "sim")) {
      Path folder = jars.resolve("META-INF/maven/io.dueloop/dueloop-" + module);
      Files.writeString(
          Files.createDirectories(folder).resolve("pom.properties"), "version=" + module.length());
    }
    assertThat(failure(AGENT, "-cp", jars + pathSeparator + CLASS_PATH))
        .startsWith("dueloop-agent 5 needs dueloop-sim of the same version")
        .contains("the class path has 3.")
        .hasLineCount(1);
  }

  @Test
  void theModulePathIsRefusedWithTheCure() throws Exception {
    assertThat(failure(AGENT, "-p", placeOf(EventLoop.class), "--add-modules=io.dueloop"))
        .contains("<useModulePath>false</useModulePath>", "inferModulePath");
  }

  @Test
  void aJdkThatLacksWhatIsHookedIsRefused() throws Exception {
    assertThat(failure(AGENT, "--limit-modules=java.instrument,jdk.net,jdk.zipfs"))
        .startsWith("dueloop-agent cannot start in this JVM.");
  }
}
