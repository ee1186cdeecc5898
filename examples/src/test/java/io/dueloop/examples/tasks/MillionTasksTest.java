package io.dueloop.examples.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.TaskThreads;
import io.dueloop.examples.Failing;
import io.dueloop.testing.ChildJvm;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MillionTasksTest {
  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  @Tag("slow")
  void allTheTasksSleepAtOnceAndAllWake() throws Exception {
    String kind = TaskThreads.CARRIED.isAvailable() ? "carried" : "virtual";
    assertThat(ChildJvm.run(MillionTasks.class, "20000"))
        .contains("20,000 tasks are asleep on " + kind + " threads", "20,000 tasks woke")
        .containsPattern("heap: [1-9][0-9,]* bytes each");
  }

  @Test
  @EnabledForJreRange(max = JRE.JAVA_20)
  void onPlatformThreadsItAsksForANewerJdk() throws Exception {
    assertThat(Failing.output(2, MillionTasks.class)).contains("needs JDK 21 or later");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "many", "9999999999"})
  void aBadCountGetsTheUsage(String count) throws Exception {
    assertThat(Failing.output(2, MillionTasks.class, count))
        .contains("Usage: bin/example million-tasks [COUNT]");
  }
}
