package io.dueloop;

import io.dueloop.internal.Job;
import io.dueloop.internal.Traced;

/** The steps of closing a loop, run once by the thread that holds it. */
final class Shutdown {
  private final Engine engine;
  private final ReadyQueue ready;
  private final long graceNanos;

  Shutdown(Engine engine, long graceNanos) {
    this.engine = engine;
    this.ready = engine.ready;
    this.graceNanos = graceNanos;
  }

  /** Returns whether everything ended within the grace period. */
  boolean run() {
    boolean interrupted = Thread.interrupted();
    try {
      runHandOffs();
      engine.channels.closeForeign();
      return graceNanos >= 0;
    } finally {
      discardTheRest();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Runs the callbacks that were promised a run. The other entries keep their order. */
  private void runHandOffs() {
    engine.inbox.drainTo(ready);
    for (int left = ready.size(); left > 0; left--) {
      Runnable entry = ready.first();
      if (isHandOff(entry)) {
        engine.iteration.runFirst();
      } else {
        ready.removeFirst();
        ready.add(entry);
      }
    }
  }

  private static boolean isHandOff(Runnable entry) {
    return !(entry instanceof Job) || entry instanceof Traced || entry instanceof ThreadsafeHandle;
  }

  private void discardTheRest() {
    engine.closed = true;
    engine.inbox.seal(ready);
    try {
      while (!ready.isEmpty()) {
        Runnable entry = ready.first();
        if (entry instanceof Job job && !isHandOff(job)) {
          ready.set(ready.head(), job::atClose);
        }
        engine.iteration.runFirst();
      }
    } finally {
      engine.timers.cancelAll();
      engine.channels.close();
    }
  }
}
