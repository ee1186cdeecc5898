package io.dueloop.internal.timer;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.testing.ChildJvm;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TimerQueueFullHeapTest {
  @Test
  @Tag("slow")
  void aHeapThatFillsWhileAChunkIsSortedLosesNoTimer() throws Exception {
    try (ChildJvm child = new ChildJvm("", List.of("-Xmx8m", "-XX:+UseSerialGC"), Child.class)) {
      assertThat(child.finish(0)).contains("ran out: true, in order: 2000");
    }
  }

  static final class Child {
    private static final byte[][] BALLAST = new byte[20_000][];

    public static void main(String[] args) {
      takeInOrder(new TimerQueue(), 0); // Loads the classes while there is room.
      takeInOrder(new TimerQueue(), BALLAST.length);
    }

    /** Frees the ballast bit by bit, so that memory runs out at one step after another. */
    private static void takeInOrder(TimerQueue queue, int ballast) {
      TimerEntry[] timers = new TimerEntry[2_000];
      for (int i = 0; i < timers.length; i++) {
        timers[i] = new TimerEntry(() -> {});
        queue.add(timers[i], 3_600_000_000_000L + i * 10_000_000L);
      }
      int held = 0;
      try {
        while (held < ballast) {
          BALLAST[held] = new byte[1_000];
          held++;
        }
      } catch (OutOfMemoryError full) {
        BALLAST[--held] = null;
      }
      int taken = 0;
      int errors = 0;
      while (taken < timers.length) {
        try {
          if (queue.firstDeadline() != timers[taken].when()) {
            break;
          }
          queue.cancel(timers[taken]);
          taken++;
        } catch (OutOfMemoryError full) {
          BALLAST[--held] = null;
          errors++;
        }
      }
      Arrays.fill(BALLAST, null);
      System.out.println("ran out: " + (errors > 0) + ", in order: " + taken);
    }
  }
}
