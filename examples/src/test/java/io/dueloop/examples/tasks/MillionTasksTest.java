package io.dueloop.examples.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.examples.Launch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MillionTasksTest {
  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  void allTheTasksSleepAtOnceAndAllWake() throws Exception {
    assertThat(Launch.of(MillionTasks.class, "20000").successfulOutput())
        .contains("20,000 tasks are asleep on virtual threads", "20,000 tasks woke")
        .containsPattern("heap: [1-9][0-9,]* bytes each");
  }

  @Test
  @EnabledForJreRange(max = JRE.JAVA_20)
  void onPlatformThreadsItAsksForANewerJdk() throws Exception {
    Launch launch = Launch.of(MillionTasks.class);
    assertThat(launch.output()).contains("needs JDK 21 or later");
    assertThat(launch.status()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "many", "9999999999"})
  void aBadCountGetsTheUsage(String count) throws Exception {
    Launch launch = Launch.of(MillionTasks.class, count);
    assertThat(launch.output()).contains("Usage: bin/example million-tasks [COUNT]");
    assertThat(launch.status()).isEqualTo(2);
  }
}
