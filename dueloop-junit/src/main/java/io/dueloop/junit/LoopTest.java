package io.dueloop.junit;

import io.dueloop.EventLoop;
import io.dueloop.VirtualClock;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test method as a task on a fresh loop, in debug mode and with a {@link VirtualClock}, so
 * that an hour of sleeps takes milliseconds. The task has a thread of its own, so it does not see a
 * plain {@link ThreadLocal} that a {@code BeforeEach} method set.
 *
 * <pre>
 * &#64;LoopTest
 * void givesUpAfterAnHour() {
 *   assertThrows(TimeoutException.class, () -&gt; Async.timeout(Duration.ofHours(1), queue::take));
 * }
 * </pre>
 *
 * <p>A method that takes the {@link EventLoop} as a parameter runs outside the loop instead, and
 * steps it with {@link EventLoop#runFor}. Either kind may take the {@link VirtualClock}. {@code
 * BeforeEach} and {@code AfterEach} methods may take both, and run outside the loop.
 *
 * <p>The test fails if an exception reaches the loop's handler, if a task is left running after the
 * {@code AfterEach} methods, if the test's task waits and nothing is left that could wake it, or if
 * the clock needs more than {@link #maxJumps} jumps.
 *
 * <p>On a method, this takes the place of {@link Test}. On a class, it applies to each of its
 * tests, parameterized, repeated, dynamic and nested ones included.
 *
 * <p>A method's annotation replaces that of its class. The dynamic tests of a {@code TestFactory}
 * share one loop if the factory or a {@code BeforeEach} method takes the loop or the clock. If a
 * test throws, the failures on its loop are attached to that exception as suppressed.
 *
 * <p>Debug mode refuses an await inside {@code synchronized} or a class initializer. That check
 * costs each await some tens of microseconds.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@Test
@ExtendWith(LoopExtension.class)
public @interface LoopTest {
  /**
   * How often the clock may jump to a deadline. A test that needs more fails with the name of the
   * next timer, so that an endless ticker cannot keep it going for ever.
   */
  long maxJumps() default 1_000_000;

  /**
   * Classes that change the settings of the test's loop, in this order: to give it a poller, a
   * context or a kind of task thread, for example. Each needs a constructor with no parameters, and
   * is instantiated for each loop. They run before the loop exists, so they cannot suspend. The
   * clock and the exception handler stay those of the test.
   */
  Class<? extends Consumer<EventLoop.Builder>>[] configure() default {};
}
