package io.dueloop.task;

import io.dueloop.Handle;
import io.dueloop.internal.Job;
import io.dueloop.internal.Nanos;
import org.jspecify.annotations.Nullable;

/** The hidden promise that a sleeping task awaits. */
final class Sleep extends Cell<@Nullable Void> {
  private final long when;

  private Sleep(Tasks tasks, long when) {
    super(tasks);
    this.when = when;
  }

  static void until(Fiber<?> fiber, long when) {
    Sleep sleep = new Sleep(fiber.tasks(), when);
    Handle timer = fiber.tasks().loop.callAt(when, new Alarm(fiber, sleep));
    try {
      fiber.suspend(sleep);
      sleep.valueOrThrow();
    } finally {
      timer.cancel();
    }
  }

  @Override
  String describe() {
    return when == Nanos.NEVER ? "an endless sleep" : "a sleep until " + Nanos.text(when);
  }

  private static final class Alarm extends Job {
    private final Fiber<?> fiber;
    private final Sleep sleep;

    Alarm(Fiber<?> fiber, Sleep sleep) {
      this.fiber = fiber;
      this.sleep = sleep;
    }

    @Override
    public void run() {
      sleep.complete(null);
    }

    @Override
    public String label() {
      return "the sleep of " + fiber.describe();
    }
  }
}
