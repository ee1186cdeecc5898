package io.dueloop.recipes.howto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.junit.LoopTest;
import io.dueloop.task.TaskGroupException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

@LoopTest
class RacesTest {
  private static final Duration DELAY = Duration.ofMillis(50);

  private final Calls calls = new Calls();

  @Test
  void theFirstAnswerWinsOverAnEarlierFailureAndTheRestAreCancelled() throws Exception {
    List<Mirror> mirrors =
        List.of(calls.answering("a", 30), calls.failing("b", 10), calls.answering("c", 20));
    assertThat(Races.fastest(mirrors, "/")).isEqualTo("c");
    assertThat(calls.log)
        .containsExactly("0 a gets /", "0 b gets /", "0 c gets /", "20 a is cancelled");
  }

  @Test
  void aRaceThatAllLoseThrowsEachFailure() {
    List<Mirror> mirrors = List.of(calls.failing("a", 10), calls.failing("b", 20));
    assertThatThrownBy(() -> Races.fastest(mirrors, "/"))
        .isInstanceOfSatisfying(
            TaskGroupException.class,
            all ->
                assertThat(all.failures())
                    .extracting(Throwable::getMessage)
                    .containsExactly("a", "b"));
  }

  @Test
  void aQuickAnswerIsNotHedged() throws Exception {
    assertThat(Races.hedged(calls.answering("a", 49), calls.answering("b", 1), "/", DELAY))
        .isEqualTo("a");
    assertThat(calls.log).containsExactly("0 a gets /");
  }

  @Test
  void aSlowCallIsHedgedAfterTheDelay() throws Exception {
    assertThat(Races.hedged(calls.answering("a", 900), calls.answering("b", 10), "/", DELAY))
        .isEqualTo("b");
    assertThat(calls.log).containsExactly("0 a gets /", "50 b gets /", "60 a is cancelled");
  }

  @Test
  void aFailedCallIsHedgedAtOnce() throws Exception {
    assertThat(Races.hedged(calls.failing("a", 5), calls.answering("b", 10), "/", DELAY))
        .isEqualTo("b");
    assertThat(calls.log).containsExactly("0 a gets /", "5 b gets /");
  }
}
