package io.dueloop.simulations.gateway;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.dueloop.sim.Simulation;
import io.dueloop.sim.SimulationFailure;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The gateway of the examples, as it is and with a bug. For more seeds, set dueloop.sim.seeds. */
@Tag("slow")
@Timeout(value = 2, unit = HOURS) // Enough for a search of 1,000 seeds.
class GatewaySimulationTest {
  private static final String GATEWAY = "io.dueloop.examples.gateway.Gateway";
  private static final Path API =
      Path.of("../examples/src/main/java/io/dueloop/examples/gateway/Api.java");

  @BeforeAll
  static void keepPagesInTheBuildFolder() {
    System.setProperty("dueloop.sim.dir", "target/simulations");
  }

  @Test
  void noAcknowledgedEventIsLost() throws Exception {
    Simulation.explore(2, GatewayScenario.of(Class.forName(GATEWAY)));
  }

  @Test
  void a202AlthoughTheInsertThrewIsFoundAndShrunkToOneFault(@TempDir Path folder) throws Exception {
    compileApi(
        folder,
        "throw new HttpException(503, \"The event could not be stored. Try again later.\");",
        "return Response.of(202);");
    try (URLClassLoader loader = inFrontOfTheClassPath(folder)) {
      Simulation.Scenario scenario = GatewayScenario.of(loader.loadClass(GATEWAY));
      SimulationFailure failure =
          catchThrowableOfType(SimulationFailure.class, () -> Simulation.explore(100, scenario));
      assertThat(failure).hasMessageContaining(GatewayScenario.LOST);
      assertThat(failure.faults()).hasSize(1);
    }
  }

  private static void compileApi(Path folder, String right, String wrong) throws IOException {
    String text = Files.readString(API);
    assertThat(text).containsOnlyOnce(right);
    Path source = Files.writeString(folder.resolve("Api.java"), text.replace(right, wrong));
    String[] arguments = {"-proc:none", "-d", folder.toString(), source.toString()};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();
  }

  /** A process reads its classes as the resources of its main class's loader. */
  private static URLClassLoader inFrontOfTheClassPath(Path folder) throws IOException {
    URL[] own = {folder.toUri().toURL()};
    return new URLClassLoader(own, GatewaySimulationTest.class.getClassLoader()) {
      @Override
      public URL getResource(String name) {
        URL planted = findResource(name);
        return planted != null ? planted : super.getResource(name);
      }

      @Override
      public Class<?> loadClass(String name) throws ClassNotFoundException {
        if (!name.equals(GATEWAY)) {
          return super.loadClass(name);
        }
        try (var file = getResourceAsStream(name.replace('.', '/') + ".class")) {
          byte[] code = file.readAllBytes();
          return defineClass(name, code, 0, code.length);
        } catch (IOException e) {
          throw new ClassNotFoundException(name, e);
        }
      }
    };
  }
}
