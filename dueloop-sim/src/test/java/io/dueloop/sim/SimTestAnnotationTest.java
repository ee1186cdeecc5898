package io.dueloop.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;
import org.opentest4j.TestAbortedException;

class SimTestAnnotationTest extends SimFixture {
  private static final Set<Long> DRAWS = new HashSet<>();

  /** Run only by the tests below: Surefire leaves nested classes alone. */
  static class Samples {
    private final CountDownLatch bothBegun = new CountDownLatch(2);

    @SimTest(seeds = 7)
    void passes(TestInfo info, Simulation sim) {
      sim.client(info.getDisplayName(), host -> DRAWS.add(host.random().nextLong()));
    }

    @SimTest(seeds = 1)
    void needsTwoSeedsAtOnce(Simulation sim) throws InterruptedException {
      bothBegun.countDown();
      assertThat(bothBegun.await(30, TimeUnit.SECONDS)).isTrue();
      sim.client("app", host -> {});
    }

    @SimTest
    void fails(Simulation sim) {
      sim.client("app", host -> assertEquals(1, 2));
    }

    @SimTest(replay = "sim1:12")
    void hasABadToken(Simulation sim) {}

    @SimTest
    void assumes(Simulation sim) {
      assumeTrue(false, "not here");
    }

    @SimTest
    void takesNoSimulation() {}
  }

  static class Templates {
    @SimTest(seeds = 2)
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void parameterized(int number, Simulation sim) {
      sim.client("app", host -> assertThat(number).isNotEqualTo(2));
    }

    @SimTest(seeds = 2)
    @RepeatedTest(2)
    void repeated(Simulation sim) {
      echo(sim);
    }
  }

  @Test
  void eachInvocationOfATemplateIsASearch() {
    Events tests =
        EngineTestKit.engine("junit-jupiter")
            .selectors(selectClass(Templates.class))
            .execute()
            .testEvents();
    tests.assertStatistics(all -> all.succeeded(4).failed(1));
    assertThat(
            tests
                .executions()
                .failed()
                .list()
                .get(0)
                .getTerminationInfo()
                .getExecutionResult()
                .getThrowable())
        .containsInstanceOf(SimulationFailure.class);
  }

  private static Throwable thrownBy(String name) {
    Method method =
        Stream.of(Samples.class.getDeclaredMethods())
            .filter(each -> each.getName().equals(name))
            .findFirst()
            .orElseThrow();
    return EngineTestKit.engine("junit-jupiter")
        .selectors(selectMethod(Samples.class, method))
        .execute()
        .testEvents()
        .executions()
        .stream()
        .findFirst()
        .orElseThrow()
        .getTerminationInfo()
        .getExecutionResult()
        .getThrowable()
        .orElse(null);
  }

  @Test
  void theMethodRunsForEachSeedAndTheSeedsAreTheSameInEveryBuild() {
    assertThat(thrownBy("passes")).isNull();
    assertThat(thrownBy("passes")).isNull();
    assertThat(DRAWS).hasSize(7);
  }

  @Test
  void thePropertiesForThreadsAndSecondsApply() {
    System.setProperty("dueloop.sim.threads", "2");
    System.setProperty("dueloop.sim.seconds", "3600");
    System.setProperty("dueloop.sim.seeds", "2");
    try {
      assertThat(thrownBy("needsTwoSeedsAtOnce")).isNull();
    } finally {
      System.clearProperty("dueloop.sim.threads");
      System.clearProperty("dueloop.sim.seconds");
      System.clearProperty("dueloop.sim.seeds");
    }
  }

  @Test
  void aFailureGivesTheAnnotationToPaste() {
    assertThat(thrownBy("fails"))
        .isInstanceOf(SimulationFailure.class)
        .hasMessageContainingAll("expected: <1> but was: <2>", "@SimTest(replay = \"sim1:");
  }

  @Test
  void aFalseAssumptionSkipsTheTest() {
    assertThat(thrownBy("assumes")).isInstanceOf(TestAbortedException.class);
  }

  @Test
  void misuseNamesTheCure() {
    assertThat(thrownBy("hasABadToken")).hasMessageContaining("Copy all of it");
    assertThat(thrownBy("takesNoSimulation")).hasMessageContaining("Give it a parameter");
  }
}
