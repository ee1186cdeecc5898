package io.dueloop;

import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class LayeringTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
          .importPackages("io.dueloop");

  @Test
  void packagesHaveNoCycles() {
    slices().matching("io.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void theLoopKnowsNothingOfWhatStandsOnIt() {
    layeredArchitecture()
        .consideringOnlyDependenciesInAnyPackage("io.dueloop..")
        .layer("internal")
        .definedBy("io.dueloop.internal")
        .layer("loop")
        .definedBy("io.dueloop")
        .layer("task")
        .definedBy("io.dueloop.task")
        .layer("sync")
        .definedBy("io.dueloop.sync")
        .layer("net")
        .definedBy("io.dueloop.net")
        .layer("trace")
        .definedBy("io.dueloop.trace")
        .whereLayer("trace")
        .mayOnlyAccessLayers("internal", "loop")
        .whereLayer("internal")
        .mayNotAccessAnyLayer()
        .whereLayer("loop")
        .mayOnlyAccessLayers("internal")
        .whereLayer("task")
        .mayOnlyAccessLayers("internal", "loop")
        .whereLayer("net")
        .mayOnlyAccessLayers("internal", "loop", "task")
        .whereLayer("sync")
        .mayOnlyAccessLayers("internal", "loop", "task")
        .check(CLASSES);
  }
}
