package io.dueloop.sim.internal.disk;

import io.dueloop.sim.internal.events.Draws;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * The earlier versions of a sector or of a file's size, from the durable one on. Write-back may
 * have put any of them on the disk.
 *
 * <p>So that rewriting does not fill the heap, it keeps only a sample of the later ones, which the
 * seed picks.
 */
final class History<T> {
  private static final int MOST_VERSIONS = 8;

  /** The changes to a file are numbered from 1, since its last force. */
  private record Version<T>(T value, long replacedBy) {}

  private final List<Version<T>> versions = new ArrayList<>(2);
  private final long seed;

  History(long seed, T durable, long replacedBy) {
    this.seed = seed;
    versions.add(new Version<>(durable, replacedBy));
  }

  void add(T value, long replacedBy) {
    versions.add(new Version<>(value, replacedBy));
    if (versions.size() > MOST_VERSIONS) {
      versions.remove(
          versions.stream()
              .skip(1)
              .min(Comparator.comparingLong(version -> Draws.mix(seed, version.replacedBy)))
              .orElseThrow());
    }
  }

  T durable() {
    return versions.get(0).value;
  }

  /** The version that was there after that many changes, or the next one that is in the sample. */
  T after(long changes, T present) {
    for (Version<T> version : versions) {
      if (version.replacedBy > changes) {
        return version.value;
      }
    }
    return present;
  }

  void forEach(Consumer<T> action) {
    versions.forEach(version -> action.accept(version.value));
  }

  T any(Draws draws) {
    return draws.pick(versions).value;
  }
}
