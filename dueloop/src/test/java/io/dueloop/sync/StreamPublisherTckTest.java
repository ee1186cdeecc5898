package io.dueloop.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.dueloop.EventLoop;
import io.dueloop.task.Async;
import io.dueloop.testing.LoopFixture;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Flow;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.reactivestreams.tck.TestEnvironment;
import org.reactivestreams.tck.flow.FlowPublisherVerification;

/**
 * The Reactive Streams TCK for a publisher. It is written for TestNG, and its methods run here as
 * JUnit's, so that the build has one test provider. A rule that the TCK skips fails.
 */
class StreamPublisherTckTest extends LoopFixture {
  /** How long a signal may take. Only a failing test waits that long. */
  private static final long SIGNAL_MILLIS = 30_000;

  /** How long the TCK watches for a signal that must not come, and how often it polls. */
  private static final long QUIET_MILLIS = 25;

  @TestFactory
  Stream<DynamicTest> thePublisherKeepsTheRulesOfReactiveStreams() {
    List<Method> rules =
        Stream.of(Verification.class.getMethods())
            .filter(method -> method.getName().matches("(required|stochastic|optional)_.*"))
            // The optional rule 1.11 is for publishers that serve several subscribers.
            .filter(method -> !method.getName().startsWith("optional_spec111_"))
            .sorted(Comparator.comparing(Method::getName))
            .toList();
    assertThat(rules).hasSize(26);
    return rules.stream().map(rule -> dynamicTest(rule.getName(), () -> verify(rule)));
  }

  private void verify(Method rule) throws Throwable {
    try (EventLoop running = realLoop().start()) {
      Verification verification = new Verification(running);
      verification.setUp();
      rule.invoke(verification);
    } catch (InvocationTargetException failed) {
      throw failed.getCause();
    }
  }

  private static final class Verification extends FlowPublisherVerification<Long> {
    private final EventLoop loop;

    Verification(EventLoop loop) {
      super(new TestEnvironment(SIGNAL_MILLIS, QUIET_MILLIS, QUIET_MILLIS), 300);
      this.loop = loop;
    }

    @Override
    public Flow.Publisher<Long> createFlowPublisher(long elements) {
      AsyncStream<Long> numbers =
          AsyncStream.generate(
              emit -> {
                for (long i = 0; i < elements; i++) {
                  emit.accept(i);
                }
              });
      return Async.submit(loop, numbers::toPublisher).join();
    }

    /** The TCK wants one that fails with no demand, as one does that has had its subscriber. */
    @Override
    public Flow.Publisher<Long> createFailedFlowPublisher() {
      Flow.Publisher<Long> publisher = createFlowPublisher(0);
      AsyncStream.from(publisher).close();
      return publisher;
    }
  }
}
