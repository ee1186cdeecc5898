package io.dueloop.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.Reference;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;

/** Real threads and real time, for the tests that need them. */
public final class Threads {
  private Threads() {}

  public static <T> Future<T> inBackground(Callable<T> work) {
    FutureTask<T> future = new FutureTask<>(work);
    Thread thread = new Thread(future, "background");
    thread.setDaemon(true);
    thread.start();
    return future;
  }

  /** Blocks for at least this long. */
  public static void block(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  public static void waitUntil(BooleanSupplier condition) {
    for (int tries = 0; !condition.getAsBoolean(); tries++) {
      assertThat(tries).as("tries until the condition held").isLessThan(6_000);
      block(5);
    }
  }

  public static void assertCollected(Reference<?> reference) {
    for (int tries = 0; tries < 20 && reference.get() != null; tries++) {
      System.gc();
    }
    assertThat(reference.get()).isNull();
  }
}
