package io.dueloop.task;

import io.dueloop.internal.CallSite;
import org.jspecify.annotations.Nullable;

/** A task's entry in the ready queue, and in the line of whatever it awaits. */
final class Step extends Listener {
  final Fiber<?> fiber;

  Step(Fiber<?> fiber) {
    this.fiber = fiber;
  }

  @Override
  public void run() {
    fiber.strand.step();
  }

  /** A task that is still there at this point has refused to be unwound, and is abandoned. */
  @Override
  public void atClose() {}

  @Override
  public String label() {
    return fiber.describe();
  }

  @Override
  public @Nullable CallSite site() {
    return fiber.site();
  }
}
