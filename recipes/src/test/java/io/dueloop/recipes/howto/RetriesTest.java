package io.dueloop.recipes.howto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.junit.LoopTest;
import io.dueloop.task.Async;
import java.io.IOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@LoopTest
class RetriesTest {
  /** Draws the longest pause that is allowed, which is a millisecond below the bound. */
  private static final RandomGenerator LONGEST =
      new RandomGenerator() {
        @Override
        public long nextLong() {
          throw new UnsupportedOperationException("A pause has a bound");
        }

        @Override
        public long nextLong(long bound) {
          return bound - 1;
        }
      };

  private final Calls calls = new Calls();

  @Test
  void aFailureAndATimeOutAreBothRetried() throws Exception {
    Iterator<Mirror> attempts =
        List.of(calls.failing("a", 1), calls.answering("b", 9_000), calls.answering("c", 1))
            .iterator();
    assertThat(Retries.retry(5, LONGEST, () -> attempts.next().get("/"))).isEqualTo("c");
    assertThat(calls.log)
        .containsExactly("0 a gets /", "100 b gets /", "2100 b is cancelled", "2299 c gets /");
  }

  @Test
  void pausesDoubleUpToTenSecondsAndTheLastFailureIsThrownAtOnce() {
    assertThatThrownBy(() -> Retries.retry(10, LONGEST, () -> calls.failing("a", 1).get("/")))
        .isInstanceOf(IOException.class);
    assertThat(calls.log).hasSize(10);
    assertThat(Calls.now())
        .isEqualTo(100 + 200 + 400 + 800 + 1_600 + 3_200 + 6_400 + 10_000 + 10_000 + 1);
  }

  @ParameterizedTest
  @ValueSource(longs = {1_000, 2_000, 2_050})
  void aTimeOutAroundItEndsAnAttemptOrAPauseAndIsNotRetried(long millis) {
    Mirror silent = calls.answering("a", 9_000);
    assertThatThrownBy(
            () ->
                Async.timeout(
                    Duration.ofMillis(millis),
                    () -> Retries.retry(5, LONGEST, () -> silent.get("/"))))
        .isInstanceOf(TimeoutException.class);
    assertThat(Calls.now()).isEqualTo(millis);
    assertThat(calls.log)
        .containsExactly("0 a gets /", Math.min(millis, 2_000) + " a is cancelled");
  }
}
