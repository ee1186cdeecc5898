package io.dueloop.task;

import io.dueloop.TimerHandle;
import io.dueloop.internal.Job;
import io.dueloop.internal.Nanos;
import org.jspecify.annotations.Nullable;

/** The hidden promise that a sleeping task awaits, and the timer's callback that completes it. */
final class Sleep extends Cell<@Nullable Void> implements Job {
  private final Fiber<?> fiber;
  private final TimerHandle timer;

  private Sleep(Fiber<?> fiber, long when) {
    super(fiber.tasks());
    this.fiber = fiber;
    this.timer = fiber.tasks().loop.callAt(when, this);
  }

  static void until(Fiber<?> fiber, long when) {
    Sleep sleep = new Sleep(fiber, when);
    try {
      fiber.suspend(sleep);
      sleep.valueOrThrow();
    } finally {
      sleep.timer.cancel();
    }
  }

  @Override
  String describe() {
    long when = timer.when();
    return when == Nanos.NEVER ? "an endless sleep" : "a sleep until " + Nanos.text(when);
  }

  @Override
  public void run() {
    complete(null);
  }

  @Override
  public String label() {
    return "the sleep of " + fiber.describe();
  }
}
