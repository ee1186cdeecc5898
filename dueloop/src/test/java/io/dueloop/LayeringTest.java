package io.dueloop;
import io.dueloop.internal.loop.Engine;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the code to the picture in docs/contributing.md. */
class LayeringTest {
  private static final String MAIN_CLASSES =
      EventLoop.class.getProtectionDomain().getCodeSource().getLocation().getPath();
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(location -> location.contains(MAIN_CLASSES))
          .importPackages("io.dueloop");

  /** Each package, and those that it may use. "loop" is io.dueloop itself. */
  private static final Map<String, String> MAY_USE =
      Map.ofEntries(
          entry("internal.util", ""),
          entry("internal.page", ""),
          entry("internal.job", "internal.util"),
          entry("internal.queue", "internal.util"),
          entry("internal.signal", "internal.util"),
          entry("internal", "internal.util internal.job"),
          entry("internal.timer", "internal.util internal.job internal.queue"),
          entry("internal.watchdog", "internal.util internal.job internal.timer"),
          entry("internal.executor", "internal.util internal.job internal.timer"),
          entry("internal.thread", "internal.util internal.job internal"),
          entry(
              "loop",
              "internal.util internal.job internal.queue internal internal.timer"
                  + " internal.watchdog internal.executor internal.thread internal.signal"),
          entry("trace", "internal.page internal.util internal.job internal loop"),
          entry("internal.socket", "internal.util internal.job internal internal.thread loop"),
          entry(
              "task",
              "internal.util internal.job internal internal.executor internal.thread"
                  + " internal.signal loop"),
          entry("internal.wait", "internal.util internal loop task"),
          entry("sync", "internal.util internal internal.thread loop task internal.wait"),
          entry(
              "internal.stream",
              "internal.util internal internal.thread loop internal.socket task internal.wait"),
          entry(
              "net",
              "internal.util internal.job internal internal.thread loop internal.socket"
                  + " task internal.wait internal.stream"),
          entry(
              "process",
              "internal.util internal.job internal internal.thread internal.signal loop"
                  + " internal.socket task internal.wait internal.stream net"));

  private static String layerOf(JavaClass type) {
    String name = type.getPackageName();
    return name.equals("io.dueloop") ? "loop" : name.substring("io.dueloop.".length());
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("io.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void eachPackageUsesOnlyThoseThatItMay() {
    for (JavaClass type : CLASSES) {
      String layer = layerOf(type);
      assertThat(MAY_USE).as("the layer of %s", type.getName()).containsKey(layer);
      List<String> allowed = List.of((layer + " " + MAY_USE.get(layer)).split(" ", -1));
      assertThat(type.getDirectDependenciesFromSelf())
          .filteredOn(use -> use.getTargetClass().getPackageName().startsWith("io.dueloop"))
          .filteredOn(use -> !allowed.contains(layerOf(use.getTargetClass())))
          .isEmpty();
    }
  }

  @Test
  void eachPackageSaysWhatItIsFor() {
    assertThat(CLASSES)
        .allSatisfy(
            type ->
                assertThat(type.getPackage().tryGetPackageInfo())
                    .as(type.getPackageName())
                    .isPresent());
  }

  @Test
  void theRootPackageStaysSmall() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("src/main/java/io/dueloop"))) {
      assertThat(files.filter(Files::isRegularFile)).hasSizeLessThanOrEqualTo(40);
    }
  }

  @Test
  void fewClassesKnowTheEngine() {
    assertThat(
            CLASSES.get(Engine.class).getDirectDependenciesToSelf().stream()
                .map(use -> use.getOriginClass().getName().replaceFirst("\\$.*", ""))
                .distinct())
        .hasSizeLessThanOrEqualTo(10);
  }
}
