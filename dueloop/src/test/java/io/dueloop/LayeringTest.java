package io.dueloop;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Holds the code to the picture in docs/internals/architecture.md. */
class LayeringTest {
  private static final String MAIN_CLASSES =
      EventLoop.class.getProtectionDomain().getCodeSource().getLocation().getPath();
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(location -> location.contains(MAIN_CLASSES))
          .importPackages("io.dueloop");

  /** What every package above the loop may use. */
  private static final String LOOP = "internal.util internal.job internal.queue internal.loop loop";

  private static final String ENGINE =
      LOOP + " internal.timer internal.watchdog internal.executor internal.signal";

  /** Each package, and those that it may use. "loop" is io.dueloop itself. */
  private static final Map<String, String> MAY_USE =
      Map.ofEntries(
          entry("internal.util", ""),
          entry("internal.page", ""),
          entry("internal.job", "internal.util"),
          entry("internal.queue", "internal.util"),
          entry("internal.signal", "internal.util"),
          entry("internal.timer", "internal.util internal.job internal.queue"),
          entry("internal.watchdog", "internal.util internal.job internal.timer"),
          entry("internal.executor", "internal.util internal.job internal.timer"),
          entry("internal.loop", ENGINE),
          entry("loop", ENGINE),
          entry("internal.thread", LOOP),
          entry("trace", LOOP + " internal.page"),
          entry("internal.socket", LOOP + " internal.thread"),
          entry("task", LOOP + " internal.executor internal.thread internal.signal"),
          entry("internal.wait", LOOP + " task"),
          entry("sync", LOOP + " internal.thread task internal.wait"),
          entry("internal.stream", LOOP + " internal.thread task internal.wait"),
          entry(
              "net", LOOP + " internal.thread internal.socket task internal.wait internal.stream"),
          entry(
              "process",
              LOOP + " internal.thread internal.signal task internal.wait internal.stream net"));

  private static String layerOf(JavaClass type) {
    String name = type.getPackageName();
    return name.equals("io.dueloop") ? "loop" : name.substring("io.dueloop.".length());
  }

  @Test
  void theOnlyCycleIsBetweenTheLoopAndItsEngine() {
    slices()
        .matching("io.(**)")
        .should()
        .beFreeOfCycles()
        .ignoreDependency(
            resideInAPackage("io.dueloop.internal.loop"), resideInAPackage("io.dueloop"))
        .check(CLASSES);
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
}
