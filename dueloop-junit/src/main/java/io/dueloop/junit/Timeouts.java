package io.dueloop.junit;

import static org.junit.platform.commons.support.AnnotationSupport.findAnnotatedMethods;
import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;
import static org.junit.platform.commons.support.HierarchyTraversalMode.TOP_DOWN;

import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.Timeout.ThreadMode;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Foresees whether JUnit's time-outs will spread one test's methods over several threads. */
final class Timeouts {
  private Timeouts() {}

  static boolean useSeparateThreads(ExtensionContext test) {
    boolean byDefault =
        test.getConfigurationParameter("junit.jupiter.execution.timeout.thread.mode.default")
            .filter(ThreadMode.SEPARATE_THREAD.name()::equalsIgnoreCase)
            .isPresent();
    return Stream.concat(Stream.of(nearestMode(test)), modesOfSetUpAndTearDown(test))
        .anyMatch(
            mode -> mode == ThreadMode.INFERRED ? byDefault : mode == ThreadMode.SEPARATE_THREAD);
  }

  private static ThreadMode nearestMode(ExtensionContext context) {
    return findAnnotation(context.getElement(), Timeout.class)
        .map(Timeout::threadMode)
        .or(() -> context.getParent().map(Timeouts::nearestMode))
        .orElse(ThreadMode.INFERRED);
  }

  private static Stream<ThreadMode> modesOfSetUpAndTearDown(ExtensionContext test) {
    return test.getRequiredTestInstances().getAllInstances().stream()
        .map(Object::getClass)
        .flatMap(
            type ->
                Stream.concat(
                    findAnnotatedMethods(type, BeforeEach.class, TOP_DOWN).stream(),
                    findAnnotatedMethods(type, AfterEach.class, TOP_DOWN).stream()))
        .flatMap(method -> findAnnotation(method, Timeout.class).stream())
        .map(Timeout::threadMode);
  }
}
