package io.dueloop;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random schedules, cancels, moves and runs on a loop, against a plain sorted list. */
class TimerPropertyTest {
  private record Pending(int id, long when) {}

  @Property(tries = 150, seed = "20261225")
  void timersFireAsASortedListWould(@ForAll long seed) {
    Random random = new Random(seed);
    long spread = 1L << random.nextInt(50);
    int pauses = random.nextBoolean() ? 1 : 10;
    int grain = random.nextInt(Long.numberOfTrailingZeros(spread) + 1);
    int cancelShare = random.nextInt(60);
    List<Pending> model = new ArrayList<>();
    Set<Integer> cancelled = new HashSet<>();
    List<TimerHandle> handles = new ArrayList<>();
    List<Integer> fired = new ArrayList<>();
    try (EventLoop loop = EventLoop.builder().clock(new VirtualClock()).build()) {
      for (int step = 0; step < 4_000; step++) {
        long when = loop.time() + (random.nextLong(spread + 2) >> grain << grain) - 2;
        int dice = random.nextInt(100);
        if (handles.size() < 150 || dice >= cancelShare + 15) {
          int id = handles.size();
          handles.add(loop.callAt(when, () -> fired.add(id)));
          model.add(new Pending(id, when));
          continue;
        }
        int id = handles.size() - 1 - random.nextInt(random.nextBoolean() ? 150 : handles.size());
        if (dice < cancelShare) {
          boolean pending = model.removeIf(timer -> timer.id == id);
          assertThat(handles.get(id).cancel()).isEqualTo(pending);
          if (pending) {
            cancelled.add(id);
          }
        } else if (dice < cancelShare + 14) {
          assertThat(handles.get(id).rescheduleAt(when)).isEqualTo(!cancelled.contains(id));
          if (!cancelled.contains(id)) {
            model.removeIf(timer -> timer.id == id);
            model.add(new Pending(id, when));
          }
        } else if (random.nextInt(pauses) == 0) {
          model.sort(Comparator.comparingLong(Pending::when));
          assertThat(model.stream().map(timer -> handles.get(timer.id)).toList()).isSorted();
          loop.runFor(Duration.ofNanos(random.nextLong(spread) >> random.nextInt(6)));
          List<Pending> due = model.stream().filter(timer -> timer.when <= loop.time()).toList();
          assertThat(fired).isEqualTo(due.stream().map(Pending::id).toList());
          model.subList(0, due.size()).clear();
          fired.clear();
        }
        assertThat(loop.stats().pendingTimers()).isEqualTo(model.size());
      }
    }
  }
}
