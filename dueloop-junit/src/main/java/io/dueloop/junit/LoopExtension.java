package io.dueloop.junit;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.VirtualClock;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;

/** Ties a {@link TestLoop} to the life cycle of each test. */
final class LoopExtension
    implements BeforeEachCallback, AfterEachCallback, ParameterResolver, InvocationInterceptor {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(LoopExtension.class);

  @Override
  public void beforeEach(ExtensionContext context) {
    long maxJumps = nearestAnnotation(context).maxJumps();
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
    context.getStore(NAMESPACE).put(TestLoop.class, new TestLoop(method.getName(), maxJumps));
  }

  private static LoopTest nearestAnnotation(ExtensionContext context) {
    Optional<LoopTest> here =
        AnnotationSupport.findAnnotation(context.getElement(), LoopTest.class);
    return here.orElseGet(() -> nearestAnnotation(context.getParent().orElseThrow()));
  }

  @Override
  public void afterEach(ExtensionContext context) {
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
    if (List.of(call.getExecutable().getParameterTypes()).contains(EventLoop.class)) {
      testLoop(context).runOutside(invocation::proceed);
    } else {
      testLoop(context).runAsTask(invocation::proceed);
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

  private static TestLoop testLoop(ExtensionContext context) {
    return requireNonNull(context.getStore(NAMESPACE).get(TestLoop.class, TestLoop.class));
  }
}
