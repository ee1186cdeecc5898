package io.dueloop.examples.bugs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The bugs that take more seeds are left to {@code bin/bench bugs}. */
class PlantedBugsTest {
  private static final Path MODULE = Path.of("");

  @ParameterizedTest
  @EnumSource
  void eachBugStillChangesItsFile(Bug bug) throws Exception {
    String source = BuggySystem.source(MODULE, bug);
    assertThat(bug.plantIn(source)).isNotEqualTo(source);
  }

  @ParameterizedTest
  @EnumSource
  @Tag("slow")
  void eachBugStillCompiles(Bug bug) throws Exception {
    assertThat(BuggySystem.scenario(MODULE, bug).getClass().getClassLoader())
        .isInstanceOf(BuggySystem.class);
  }

  @ParameterizedTest
  @CsvSource({
    "VOTE_NOT_SAVED, no node takes back its term or its vote",
    "RETRY_APPLIED_TWICE, linearizable",
    "REPLY_BEFORE_FORCE, no node loses an entry that it has applied|a committed entry stays on a majority",
    "QUEUE_LOOPS_RACE, linearizable",
    "QUEUE_LEASE_ON_WALL_CLOCK, Two workers held one lease",
    "QUEUE_NO_TIMEOUT, Jobs are still open"
  })
  @Tag("slow")
  void theSearchFindsTheBugAndShrinksItToFiveFaultsOrFewer(Bug bug, String symptom)
      throws Exception {
    BugHunt.Result result = BugHunt.search(BuggySystem.scenario(MODULE, bug), 2_000);

    assertThat(result.failure()).hasMessageFindingMatch(symptom);
    assertThat(result.faults()).isLessThanOrEqualTo(5);
  }
}
