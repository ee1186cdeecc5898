package io.dueloop.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.sim.Simulation;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A map that a host shares with a real thread, as it does the JDK's own caches. */
class SharedMapTest {
  private final Map<Key, Boolean> map = new ConcurrentHashMap<>(256);
  private final Thread writer = new Thread(this::write);
  private Runnable whileComparing = this::awaitWriter;
  private volatile boolean reading;
  private volatile boolean written;

  /** All keys share a bin. That of number 0 runs some code while its reader is in there. */
  private final class Key {
    private final int number;

    Key(int number) {
      this.number = number;
    }

    @Override
    public boolean equals(Object other) {
      if (number == 0) {
        whileComparing.run();
      }
      return other instanceof Key key && key.number == number;
    }

    @Override
    public int hashCode() {
      return 1;
    }
  }

  @BeforeEach
  void crowdOneBin() {
    for (int number = 1; number <= 40; number++) {
      map.put(new Key(number), true);
    }
  }

  private void awaitWriter() {
    reading = true;
    while (!written && writer.getState() != Thread.State.WAITING) {
      // The writer is a real thread, so it needs no turn.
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
    writer.setDaemon(true);
    writer.start();
    Simulation.explore(
        1, sim -> sim.client("app", host -> assertThat(map.get(new Key(0))).isNull()));
    writer.join();
    assertThat(map).hasSize(39);
  }

  @Test
  void aKeyThatWakesARealThreadIsRefusedAllTheSame() {
    Thread test = Thread.currentThread();
    whileComparing = () -> LockSupport.unpark(test);
    assertThatThrownBy(
            () ->
                Simulation.explore(
                    1, sim -> sim.client("app", host -> assertThat(map.get(new Key(0))).isNull())))
        .hasMessageContaining("a real thread");
  }
}
