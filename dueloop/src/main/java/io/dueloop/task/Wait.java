package io.dueloop.task;

import io.dueloop.Handle;
import io.dueloop.internal.Nanos;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The hidden promise of a task that watches awaitables without taking their outcomes. */
final class Wait extends Cell<@Nullable Void> {
  private final ReturnWhen mode;
  private final List<? extends Awaitable<?>> parts;
  private final Map<Cell<?>, Listener> listeners = new LinkedHashMap<>();
  private @Nullable Handle timer;
  private int unfinished;

  Wait(Tasks tasks, ReturnWhen mode, List<? extends Awaitable<?>> parts) {
    super(tasks);
    this.mode = mode;
    this.parts = parts;
    for (Cell<?> cell : Parts.cells(parts)) {
      cell.checkBelongsTo(tasks);
      listeners.put(cell, Listener.of(() -> notice(cell)));
    }
    unfinished = listeners.size();
    listeners.forEach(Cell::listen);
  }

  /** Suspends until the condition holds or the limit has passed. */
  void suspend(Fiber<?> fiber, Duration limit) {
    try {
      if (Nanos.of(limit) != Nanos.NEVER) {
        timer = tasks().loop.callLater(limit, Listener.of(() -> complete(null)));
      }
      fiber.suspend(this);
      valueOrThrow();
    } finally {
      cancelTimer();
      listeners.forEach(Cell::unlisten);
    }
  }

  private void notice(Cell<?> part) {
    if (--unfinished == 0
        || mode == ReturnWhen.FIRST_COMPLETED
        || (mode == ReturnWhen.FIRST_EXCEPTION && part.failure() != null)) {
      cancelTimer();
      complete(null);
    }
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel();
    }
  }

  @Override
  String describe() {
    return Parts.describe(mode == ReturnWhen.FIRST_COMPLETED ? "any" : "all", parts);
  }
}
