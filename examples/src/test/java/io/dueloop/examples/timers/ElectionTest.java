package io.dueloop.examples.timers;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.dueloop.EventLoop;
import io.dueloop.VirtualClock;
import io.dueloop.junit.LoopTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;

class ElectionTest {
  private static final Duration SETTLE = Duration.ofSeconds(3);

  private final List<Election.Node> leaders = new ArrayList<>();

  @LoopTest
  void heartbeatsKeepTheLeaderInOffice(EventLoop loop) {
    new Election(loop, 1, leaders::add);
    loop.runFor(Duration.ofSeconds(30));
    assertEquals(1, leaders.size());
  }

  @Nested
  @LoopTest
  class ForEachSeed {
    @RepeatedTest(20)
    void replacesADeadLeaderWhileAMajorityLives(EventLoop loop, RepetitionInfo seed) {
      List<Integer> terms = new ArrayList<>();
      new Election(
          loop,
          seed.getCurrentRepetition(),
          leader -> {
            leaders.add(leader);
            terms.add(leader.term);
          });
      int elected = 0;
      for (int dead = 0; dead < 3; dead++) {
        loop.runFor(SETTLE);
        assertTrue(leaders.size() > elected, "no new leader");
        elected = leaders.size();
        leaders.get(elected - 1).die();
      }
      loop.runFor(SETTLE);
      assertEquals(elected, leaders.size(), "two nodes of five elected a leader");
      assertEquals(terms.stream().distinct().sorted().toList(), terms, "one leader for a term");
    }
  }

  @Test
  void seedDecidesTheHistory() {
    assertEquals(history(7), history(7));
    assertNotEquals(history(7), history(8));
  }

  private static List<String> history(long seed) {
    List<String> events = new ArrayList<>();
    try (EventLoop loop = EventLoop.builder().clock(new VirtualClock()).build()) {
      new Election(
          loop,
          seed,
          leader -> {
            events.add(leader.id + " at " + loop.time());
            leader.die();
          });
      loop.runFor(SETTLE);
    }
    return events;
  }
}
