package io.dueloop.sim.internal.fault;

import io.dueloop.sim.internal.events.Draws;

/** One {@link Trigger#NOTE} of a run. */
public record Note(long time, String host, String text) {
  /** A hash that is the same for notes that differ only in their numbers. */
  static long sort(long salt, String text) {
    return text.chars().filter(Character::isLetter).asLongStream().reduce(salt, Draws::mix);
  }
}
