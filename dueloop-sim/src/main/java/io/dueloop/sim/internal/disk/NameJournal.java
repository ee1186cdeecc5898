package io.dueloop.sim.internal.disk;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The creations, renames and deletions that are not durable yet, oldest first. */
final class NameJournal {
  /** Entries that change together or not at all, such as both ends of a rename. */
  static final class Change {
    private final String description;
    private final List<Entry> entries;
    private final List<Directory> directories;

    private Change(String description, List<Entry> entries) {
      this.description = description;
      this.entries = entries;
      Directory first = entries.get(0).parent();
      Directory last = entries.get(entries.size() - 1).parent();
      directories = first == last ? List.of(first) : List.of(first, last);
    }

    private boolean movesADirectory() {
      return directories.size() > 1
          && entries.stream().anyMatch(entry -> entry.inode() instanceof Directory);
    }
  }

  private final Set<Change> unforced = new LinkedHashSet<>();

  /** Makes a change of one or two entries visible, but not durable. */
  void apply(String description, List<Entry> entries) {
    Change change = new Change(description, entries);
    entries.forEach(entry -> entry.putIn(entry.parent().entries));
    change.directories.forEach(directory -> directory.unforced.add(change));
    unforced.add(change);
  }

  void force(Directory directory) {
    while (!directory.unforced.isEmpty()) {
      commit(directory.unforced.element());
    }
  }

  /** Makes a change durable, after the earlier ones that it builds on. */
  private void commit(Change change) {
    if (change.movesADirectory()) {
      // Out of order, two such moves could leave directories that hold only each other.
      while (oldest() != change) {
        commit(oldest());
      }
    }
    for (Directory directory : change.directories) {
      while (directory.unforced.element() != change) {
        commit(directory.unforced.element());
      }
    }
    change.directories.forEach(directory -> directory.unforced.remove());
    change.entries.forEach(entry -> entry.putIn(entry.parent().durable));
    unforced.remove(change);
  }

  private Change oldest() {
    return unforced.iterator().next();
  }

  int size() {
    return unforced.size();
  }

  /** Keeps that many of the oldest changes, undoes the rest, and describes those. */
  List<String> keepOnly(int count) {
    for (int i = 0; i < count; i++) {
      commit(oldest());
    }
    List<String> lost = new ArrayList<>();
    for (Change change : unforced) {
      lost.add(change.description);
      for (Entry entry : change.entries) {
        Directory parent = entry.parent();
        entry.with(parent.durable.get(entry.name())).putIn(parent.entries);
        parent.unforced.clear();
      }
    }
    unforced.clear();
    return lost;
  }
}
