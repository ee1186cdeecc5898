package io.dueloop.task;

import io.dueloop.internal.CallSite;
import io.dueloop.internal.TaskStep;
import org.jspecify.annotations.Nullable;

/** A task's entry in the ready queue, and in the line of whatever it awaits. */
final class Step extends Listener implements TaskStep {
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

  @Override
  public String taskName() {
    return fiber.name();
  }

  @Override
  public long taskId() {
    return fiber.id;
  }

  @Override
  public @Nullable String awaiting() {
    Cell<?> awaited = fiber.awaited;
    return fiber.isDone() ? null : awaited == null ? "its turn" : awaited.describe();
  }
}
