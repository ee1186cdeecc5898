package io.dueloop.sim;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Makes a JUnit test of a method that takes a {@link Simulation}. The method is the scenario, and
 * is called once for each run, on the simulation's thread. All runs share the test's instance, so
 * keep their state in local variables. A false assumption skips the test.
 *
 * <p>Beside {@code @ParameterizedTest} or {@code @RepeatedTest}, each invocation is a search of its
 * own. Put the {@code Simulation} after the other arguments.
 *
 * <p>The seeds come from the names of the class and the method, so they are the same in every
 * build. See {@link Simulation#explore} for the system properties that change them, search for a
 * time, or run several at once.
 *
 * <p>Beside a parameterized or repeated test's annotation, JUnit also finds the method as a plain
 * test. It warns of that, and the plain test is skipped. A {@link #replay} applies to every
 * invocation.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@Test
@ExtendWith(SimExtension.class)
public @interface SimTest {
  /** How many seeds to try. */
  int seeds() default 100;

  /** The token of a failure, to run only that, in place of a search. */
  String replay() default "";
}
