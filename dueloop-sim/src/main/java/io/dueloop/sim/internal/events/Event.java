package io.dueloop.sim.internal.events;

/** Something that happens at a point in simulated time. It can be moved, and used again. */
public abstract class Event {
  long time;
  long order;

  /** Its place in the {@link EventQueue}'s heap, or -1. */
  int index = -1;

  protected abstract void fire();

  /** Whether it is queued to fire by {@code latest}. */
  public final boolean isDueBy(long latest) {
    return index >= 0 && time <= latest;
  }
}
