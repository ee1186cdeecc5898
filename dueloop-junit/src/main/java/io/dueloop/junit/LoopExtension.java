package io.dueloop.junit;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.VirtualClock;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** Ties a {@link TestLoop} to the life cycle of each test. */
final class LoopExtension
    implements BeforeEachCallback, AfterEachCallback, ParameterResolver, InvocationInterceptor {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(LoopExtension.class);

  @Override
  public void beforeEach(ExtensionContext context) {
    LoopTest settings = nearestAnnotation(context);
    long maxJumps = settings.maxJumps();
    if (maxJumps < 0) {
      throw new ExtensionConfigurationException(
          "@LoopTest has maxJumps = " + maxJumps + ". Pass zero or more.");
    }
    Method method = context.getRequiredTestMethod();
    if (AnnotationSupport.isAnnotated(method, LoopTest.class)
        && AnnotationSupport.isAnnotated(method, TestTemplate.class)) {
      throw new ExtensionConfigurationException(
          "On a method, @LoopTest makes a plain test. For a repeated or parameterized one, put it on the class.");
    }
    context
        .getStore(NAMESPACE)
        .put(
            TestLoop.class,
            new TestLoop(method.getName(), settings, Timeouts.useSeparateThreads(context)));
  }

  private static LoopTest nearestAnnotation(ExtensionContext context) {
    Optional<LoopTest> here =
        AnnotationSupport.findAnnotation(context.getElement(), LoopTest.class);
    return here.orElseGet(() -> nearestAnnotation(context.getParent().orElseThrow()));
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    TestLoop test = context.getStore(NAMESPACE).remove(TestLoop.class, TestLoop.class);
    if (test != null) {
      test.finish(context.getExecutionException().isEmpty());
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type == EventLoop.class || type == VirtualClock.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    TestLoop test = context.getStore(NAMESPACE).get(TestLoop.class, TestLoop.class);
    if (test == null) {
      throw new ParameterResolutionException(
          "Each test has a loop and a clock of its own, so "
              + parameter.getDeclaringExecutable()
              + " cannot have them. Take them in the test, or in a @BeforeEach or @AfterEach method.");
    }
    test.handedOut = true;
    return parameter.getParameter().getType() == EventLoop.class ? test.loop : test.clock;
  }

  @Override
  public void interceptBeforeEachMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context)
      throws Throwable {
    testLoop(context).runOutside(invocation::proceed);
  }

  @Override
  public void interceptAfterEachMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context)
      throws Throwable {
    testLoop(context).runOutside(invocation::proceed);
  }

  @Override
  public void interceptTestMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context)
      throws Throwable {
    if (takesTheLoop(call.getExecutable())) {
      testLoop(context).runOutside(invocation::proceed);
    } else {
      testLoop(context).runAsTask(call.getExecutable().getName(), invocation::proceed);
    }
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context)
      throws Throwable {
    interceptTestMethod(invocation, call, context);
  }

  @Override
  public <T> T interceptTestFactoryMethod(
      Invocation<T> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context)
      throws Throwable {
    List<T> tests = new ArrayList<>();
    testLoop(context).runOutside(() -> tests.add(invocation.proceed()));
    return tests.get(0);
  }

  /**
   * JUnit runs the set-up once for all of a factory's tests. So they share its loop if the set-up
   * or the factory has taken that, and else each gets a fresh one.
   */
  @Override
  public void interceptDynamicTest(
      Invocation<Void> invocation, DynamicTestInvocationContext call, ExtensionContext context)
      throws Throwable {
    TestLoop shared = testLoop(context);
    String name = context.getDisplayName();
    if (shared.handedOut) {
      Executable test =
          takesTheLoop(factoryOf(context))
              ? () -> shared.runOutside(invocation::proceed)
              : () -> shared.runAsTask(name, invocation::proceed);
      synchronized (shared) { // JUnit may run dynamic tests in parallel.
        runAndJudge(test, passed -> shared.problems.throwIfAny());
      }
    } else {
      TestLoop own = new TestLoop(name, nearestAnnotation(context), false);
      runAndJudge(() -> own.runAsTask(name, invocation::proceed), own::finish);
    }
  }

  /**
   * As JUnit does for a method: the test's own exception comes first, with the verdict suppressed.
   */
  private static void runAndJudge(Executable test, ThrowingConsumer<Boolean> verdict)
      throws Throwable {
    try {
      test.execute();
    } catch (Throwable thrown) {
      Optional<Throwable> found = TestThread.thrownBy(() -> verdict.accept(false));
      if (thrown instanceof TestAbortedException && found.isPresent()) {
        throw found.get();
      }
      found.ifPresent(thrown::addSuppressed);
      throw thrown;
    }
    verdict.accept(true);
  }

  private static Method factoryOf(ExtensionContext context) {
    return context.getTestMethod().orElseGet(() -> factoryOf(context.getParent().orElseThrow()));
  }

  private static boolean takesTheLoop(Method method) {
    return List.of(method.getParameterTypes()).contains(EventLoop.class);
  }

  private static TestLoop testLoop(ExtensionContext context) {
    return requireNonNull(context.getStore(NAMESPACE).get(TestLoop.class, TestLoop.class));
  }
}
