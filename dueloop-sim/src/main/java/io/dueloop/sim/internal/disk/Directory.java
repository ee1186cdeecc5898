package io.dueloop.sim.internal.disk;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Names, oldest first. {@link #entries} is {@link #durable} with {@link #unforced} applied. */
final class Directory extends Inode {
  final Map<String, Inode> entries = new LinkedHashMap<>();
  final Map<String, Inode> durable = new HashMap<>();
  final Set<NameJournal.Change> unforced = new LinkedHashSet<>();

  /** The latest of the unforced changes to each name. */
  final Map<String, NameJournal.Change> lastChanges = new HashMap<>();

  Directory(long number, long nowMillis) {
    super(number, nowMillis);
  }
}
