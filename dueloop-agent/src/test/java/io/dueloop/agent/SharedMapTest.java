package io.dueloop.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.sim.Simulation;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** A map that a host shares with a real thread, as it does the JDK's own caches. */
class SharedMapTest {
  private final Map<Key, Boolean> map = new ConcurrentHashMap<>(256);
  private final Thread writer = new Thread(this::write);
  private volatile boolean reading;
  private volatile boolean written;

  /** All keys share a bin. That of number 0 keeps its reader there until the writer has parked. */
  private final class Key {
    private final int number;

    Key(int number) {
      this.number = number;
    }

    @Override
    public boolean equals(Object other) {
      if (number == 0) {
        reading = true;
        while (!written && writer.getState() != Thread.State.WAITING) {
          // The writer is a real thread, so it needs no turn.
        }
      }
      return other instanceof Key key && key.number == number;
    }

    @Override
    public int hashCode() {
      return 1;
    }
  }

  private void write() {
    while (!reading) {
      Thread.onSpinWait();
    }
    map.remove(new Key(1));
    written = true;
  }

  @Test
  void aReaderThatLetsARealWriterGoOnHasGivenItNoWork() throws InterruptedException {
    for (int number = 1; number <= 40; number++) {
      map.put(new Key(number), true);
    }
    writer.setDaemon(true);
    writer.start();
    Simulation.explore(
        1, sim -> sim.client("app", host -> assertThat(map.get(new Key(0))).isNull()));
    writer.join();
    assertThat(map).hasSize(39);
  }
}
