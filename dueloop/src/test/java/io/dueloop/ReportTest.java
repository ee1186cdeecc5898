package io.dueloop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.LogCapture;
import io.dueloop.testing.LoopFixture;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTest extends LoopFixture {
  private record Thrower(Error error) implements Runnable {
    @Override
    public void run() {
      throw error;
    }
  }

  @Test
  void aFailureNamesTheCallbackAndInDebugModeWhereItWasScheduled() {
    loop.callSoon(new Thrower(new StackOverflowError()));
    loop.setDebug(true);
    loop.execute(new Thrower(new AssertionError()));
    loop.runUntilIdle();
    List<LoopFailure> failures = takeFailures();
    assertThat(failures).hasSize(2).allMatch(f -> f.message().contains("ReportTest$Thrower"));
    assertThat(failures.get(0).scheduledAt()).isEmpty();
    assertThat(failures.get(1).scheduledAt().get(0).getMethodName()).startsWith("aFailureNames");
  }

  @Test
  void aFatalErrorEndsTheRunAndLosesNothing() {
    loop.callSoon(new Thrower(new InternalError()));
    loop.callSoon(noting("next"));
    assertThatThrownBy(loop::runUntilIdle).isInstanceOf(InternalError.class);
    assertThat(log).isEmpty();
    loop.runUntilIdle();
    assertThat(log).containsExactly("next@0");
  }

  @Test
  void byDefaultAFailureIsLogged() {
    try (LogCapture logged = new LogCapture();
        EventLoop own = EventLoop.builder().name("game").build()) {
      own.callSoon(new Thrower(new AssertionError()));
      own.runUntilIdle();
      assertThat(logged.messages)
          .anySatisfy(message -> assertThat(message).contains("Uncaught", "Thrower", "'game'"));
    }
  }

  @Test
  void aFatalErrorInTheHandlerEndsTheRunToo() {
    Runnable fatal = new Thrower(new InternalError());
    try (EventLoop own = EventLoop.builder().exceptionHandler(failure -> fatal.run()).build()) {
      own.callSoon(new Thrower(new AssertionError()));
      assertThatThrownBy(own::runUntilIdle).isInstanceOf(InternalError.class);
    }
  }

  @Test
  void aHandlerThatThrowsIsLoggedAndANameStaysOnItsLine() {
    Runnable thrower = new Thrower(new AssertionError());
    try (LogCapture logged = new LogCapture();
        EventLoop own =
            EventLoop.builder().name("a\nb").exceptionHandler(failure -> thrower.run()).build()) {
      own.callSoon(thrower);
      own.callSoon(noting("next"));
      own.runUntilIdle();
      assertThat(logged.messages).hasSize(2).noneMatch(message -> message.contains("\n"));
      assertThat(log).containsExactly("next@0");
    }
  }

  @Test
  void aRuntimeWithNoFlightRecorderBearsALateTimer() throws Exception {
    try (ChildJvm child =
        new ChildJvm("", List.of("--limit-modules=java.base"), LateWithoutJfr.class)) {
      assertThat(child.finish(0)).contains("ran");
    }
  }

  static final class LateWithoutJfr {
    public static void main(String[] arguments) throws InterruptedException {
      try (EventLoop late = EventLoop.create()) {
        late.callLater(Duration.ZERO, () -> System.out.println("ran"));
        Thread.sleep(20);
        late.runUntilIdle();
      }
    }
  }
}
