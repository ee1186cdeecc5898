package io.dueloop.sim;

import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.ReflectionSupport;
import org.opentest4j.TestAbortedException;

/** Runs the method of a {@link SimTest} as a scenario. */
final class SimExtension implements ParameterResolver, InvocationInterceptor, ExecutionCondition {
  /** JUnit finds a method that is also a template twice: as that, and as a plain test. */
  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    boolean isTemplate = AnnotationSupport.isAnnotated(context.getTestMethod(), TestTemplate.class);
    return isTemplate && !context.getUniqueId().contains("/[test-template:")
        ? ConditionEvaluationResult.disabled("It runs as a parameterized or repeated test.")
        : ConditionEvaluationResult.enabled("It is a scenario.");
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context) {
    interceptTestMethod(invocation, call, context);
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Simulation.class;
  }

  /** Gives null, which holds the place of each run's own. */
  @Override
  public @Nullable Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    if (!parameter.getDeclaringExecutable().equals(context.getTestMethod().orElse(null))) {
      throw new ParameterResolutionException(
          "Each seed has a Simulation of its own, so "
              + parameter.getDeclaringExecutable()
              + " cannot have one. Call it from the @SimTest method.");
    }
    return null;
  }

  @Override
  public void interceptTestMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context) {
    invocation.skip();
    Method method = call.getExecutable();
    int place = List.of(method.getParameterTypes()).indexOf(Simulation.class);
    if (place < 0) {
      throw new ExtensionConfigurationException(
          "The @SimTest "
              + method.getName()
              + " has no way to declare hosts. Give it a parameter of the type Simulation.");
    }
    Simulation.Scenario scenario =
        sim -> {
          Object[] arguments = call.getArguments().toArray();
          arguments[place] = sim;
          ReflectionSupport.invokeMethod(method, context.getRequiredTestInstance(), arguments);
        };
    SimTest test = AnnotationSupport.findAnnotation(method, SimTest.class).orElseThrow();
    try {
      run(test, context.getRequiredTestClass().getName() + "." + method.getName(), scenario);
    } catch (SimulationFailure failure) {
      if (failure.getCause() instanceof TestAbortedException falseAssumption) {
        throw falseAssumption;
      }
      throw failure;
    }
  }

  private static void run(SimTest test, String name, Simulation.Scenario scenario) {
    if (test.replay().isBlank()) {
      Simulation.explore(Integer.toUnsignedLong(name.hashCode()), test.seeds(), scenario);
    } else {
      Simulation.replay(test.replay(), scenario);
    }
  }
}
