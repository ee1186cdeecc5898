package io.dueloop.sim.internal.disk;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;

/** Names in sorted order. {@link #entries} is {@link #durable} with {@link #unforced} applied. */
final class Directory extends Inode {
  final Map<String, Inode> entries = new TreeMap<>();
  final Map<String, Inode> durable = new TreeMap<>();
  final Deque<NameJournal.Change> unforced = new ArrayDeque<>();

  Directory(long number, long nowMillis) {
    super(number, nowMillis);
  }
}
