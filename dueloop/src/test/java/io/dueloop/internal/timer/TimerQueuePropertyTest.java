package io.dueloop.internal.timer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.dueloop.internal.queue.ReadyQueue;
import io.dueloop.internal.util.Nanos;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The queue alone, against a sorted set. Any timer ever made may be cancelled or moved. */
class TimerQueuePropertyTest {
  private record Pending(long when, long order, int id) {}

  @Property(tries = 100, seed = "20261226")
  void timersOfEveryAgeFireAsASortedSetWould(@ForAll long seed) {
    new Run(new Random(seed)).play();
  }

  private static final class Run {
    private final TimerQueue queue;
    private final ReadyQueue ready = new ReadyQueue();
    private final List<TimerEntry> timers = new ArrayList<>();
    private final TreeSet<Pending> model =
        new TreeSet<>(Comparator.comparingLong(Pending::when).thenComparingLong(Pending::order));
    private final Map<Integer, Pending> pending = new HashMap<>();

    /** The timers that were found due, and have not run, been cancelled or moved since. */
    private final Map<Integer, Pending> due = new HashMap<>();

    /** What the ready queue holds, dead or alive. */
    private final Queue<Pending> places = new ArrayDeque<>();

    private final List<Integer> fired = new ArrayList<>();
    private final Random random;
    private final long spread;
    private final int grain;
    private long now;
    private long order;

    Run(Random random) {
      this.random = random;
      queue = new TimerQueue();
      spread = 1L << random.nextInt(50);
      grain = random.nextInt(Long.numberOfTrailingZeros(spread) + 1);
    }

    void play() {
      int cancelShare = random.nextInt(60);
      int stepsInAPause = random.nextBoolean() ? 50 : 2_000;
      for (int step = 0; step < 20_000; step++) {
        int dice = random.nextInt(100);
        if (random.nextInt(stepsInAPause) == 0) {
          runReady(random.nextInt(4) == 0 ? random.nextInt(ready.size() + 1) : ready.size());
          takeDue(now + (random.nextLong(spread) >> random.nextInt(8)));
        } else if (dice == 0) {
          runReady(Math.min(ready.size(), random.nextInt(50)));
        } else if (step < 2_000 || dice >= cancelShare + 20) {
          add();
        } else if (dice < cancelShare) {
          cancel(random.nextInt(timers.size()));
        } else {
          move(random.nextInt(timers.size()));
        }
        assertEquals(model.size(), queue.pending());
      }
      takeDue(now + spread);
      runReady(ready.size());
      assertThat(due).isEmpty();
      assertThat(queue.firstDeadline()).isEqualTo(Nanos.NEVER);
    }

    private void add() {
      int id = timers.size();
      timers.add(new TimerEntry(() -> fired.add(id)));
      queue.add(timers.get(id), expect(id));
    }

    private void cancel(int id) {
      assertEquals(pending.containsKey(id) || due.containsKey(id), timers.get(id).isPending());
      forget(id);
      queue.cancel(timers.get(id));
    }

    private void move(int id) {
      if (!timers.get(id).isCancelled()) {
        forget(id);
        long when = expect(id);
        queue.reschedule(timers.get(id), when);
        assertEquals(when, timers.get(id).when());
      }
    }

    /** Picks a deadline, which may be just past, and notes it in the model. */
    private long expect(int id) {
      Pending timer =
          new Pending(now + (random.nextLong(spread + 2) >> grain << grain) - 2, order++, id);
      model.add(timer);
      pending.put(id, timer);
      return timer.when;
    }

    private void forget(int id) {
      due.remove(id);
      Pending timer = pending.remove(id);
      if (timer != null) {
        model.remove(timer);
      }
    }

    private void takeDue(long time) {
      queue.dropCancelled();
      if (!model.isEmpty()) {
        assertThat(queue.nextWakeUp()).isLessThanOrEqualTo(model.first().when);
        if (random.nextInt(4) == 0) {
          assertEquals(model.first().when, queue.firstDeadline());
        }
      }
      long before = now;
      now = time;
      Set<Pending> reached = model.headSet(new Pending(now, Long.MAX_VALUE, 0));
      LongSummaryStatistics shown = new LongSummaryStatistics();
      queue.forEachDue(now, timer -> shown.accept(timer.when()));
      assertEquals(reached.size(), shown.getCount());
      assertEquals(reached.isEmpty() ? Long.MAX_VALUE : model.first().when, shown.getMin());
      long lateness = 0;
      for (Pending timer : reached) {
        lateness += now - Math.max(timer.when, before);
        pending.remove(timer.id);
        due.put(timer.id, timer);
        places.add(timer);
      }
      reached.clear();
      assertEquals(lateness, queue.moveDue(now, before, ready));
      assertEquals(places.size(), ready.size());
    }

    private void runReady(int count) {
      for (int i = 0; i < count; i++) {
        ready.first().run();
        ready.removeFirst();
        Pending timer = places.remove();
        assertEquals(due.remove(timer.id, timer) ? List.of(timer.id) : List.of(), fired);
        fired.clear();
      }
    }
  }
}
