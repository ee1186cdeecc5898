package io.dueloop.recipes.howto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.junit.LoopTest;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

@LoopTest
class LimitsTest {
  private final Calls calls = new Calls();

  /** Calls the mirror at each of those times, with the call's number as its path. */
  private static void callAt(Mirror mirror, long... millis) {
    TaskGroup.run(
        group -> {
          for (int i = 0; i < millis.length; i++) {
            int call = i;
            group.spawn(
                () -> {
                  Async.sleep(Duration.ofMillis(millis[call]));
                  mirror.get("#" + call);
                });
          }
        });
  }

  @Test
  void callsBeyondTheLimitWaitInTheirOrderOfArrival() {
    callAt(Limits.atMost(2, calls.answering("a", 10)), 0, 1, 3, 2);
    assertThat(calls.log)
        .containsExactly("0 a gets #0", "1 a gets #1", "10 a gets #3", "11 a gets #2");
  }

  @Test
  void aCallThatFailsGivesItsPermitBack() {
    Mirror limited = Limits.atMost(1, calls.failing("a", 10));
    assertThatThrownBy(() -> limited.get("1")).isInstanceOf(IOException.class);
    assertThatThrownBy(() -> limited.get("2")).isInstanceOf(IOException.class);
    assertThat(calls.log).containsExactly("0 a gets 1", "10 a gets 2");
  }

  @Test
  void noWindowHasMoreCallsThanTheRateHoweverLongTheyTake() {
    callAt(
        Limits.paced(2, Duration.ofSeconds(1), calls.answering("a", 5_000)), 0, 900, 901, 902, 903);
    assertThat(calls.log)
        .containsExactly(
            "0 a gets #0", "900 a gets #1", "1000 a gets #2", "1900 a gets #3", "2000 a gets #4");
  }

  @Test
  void aCallerThatGivesUpWaitingUsesNoPermit() throws Exception {
    Mirror paced = Limits.paced(1, Duration.ofSeconds(1), calls.answering("a", 1));
    paced.get("1");
    assertThatThrownBy(() -> Async.timeout(Duration.ofMillis(500), () -> paced.get("2")))
        .isInstanceOf(TimeoutException.class);
    paced.get("3");
    assertThat(calls.log).containsExactly("0 a gets 1", "1000 a gets 3");
  }
}
