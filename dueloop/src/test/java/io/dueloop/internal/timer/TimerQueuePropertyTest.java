package io.dueloop.internal.timer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.dueloop.internal.queue.ReadyQueue;
import io.dueloop.internal.util.Nanos;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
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
    private final TimerQueue queue = new TimerQueue();
    private final ReadyQueue ready = new ReadyQueue();
    private final List<TimerEntry> timers = new ArrayList<>();
    private final TreeSet<Pending> model =
        new TreeSet<>(Comparator.comparingLong(Pending::when).thenComparingLong(Pending::order));
    private final Map<Integer, Pending> pending = new HashMap<>();

    /** The timers that were found due, and have not run, been cancelled or moved since. */
    private final Set<Integer> due = new LinkedHashSet<>();

    private final List<Integer> fired = new ArrayList<>();
    private final Random random;
    private final long spread;
    private final int grain;
    private long now;
    private long order;

    Run(Random random) {
      this.random = random;
      spread = 1L << random.nextInt(50);
      grain = random.nextInt(Long.numberOfTrailingZeros(spread) + 1);
    }

    void play() {
      int cancelShare = random.nextInt(60);
      int stepsInAPause = random.nextBoolean() ? 50 : 2_000;
      for (int step = 0; step < 20_000; step++) {
        int dice = random.nextInt(100);
        if (random.nextInt(stepsInAPause) == 0) {
          runReady();
          takeDue(now + (random.nextLong(spread) >> random.nextInt(8)));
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
      runReady();
      assertThat(queue.firstDeadline()).isEqualTo(Nanos.NEVER);
    }

    private void add() {
      int id = timers.size();
      timers.add(new TimerEntry(() -> fired.add(id)));
      queue.add(timers.get(id), expect(id));
    }

    private void cancel(int id) {
      assertEquals(pending.containsKey(id) || due.contains(id), timers.get(id).isPending());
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
      now = time;
      queue.moveDue(now, 0, ready);
      while (!model.isEmpty() && model.first().when <= now) {
        int id = model.pollFirst().id;
        pending.remove(id);
        due.add(id);
      }
    }

    private void runReady() {
      for (; !ready.isEmpty(); ready.removeFirst()) {
        ready.first().run();
      }
      assertEquals(List.copyOf(due), fired);
      due.clear();
      fired.clear();
    }
  }
}
