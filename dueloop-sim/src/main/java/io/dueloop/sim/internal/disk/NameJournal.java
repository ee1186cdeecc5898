package io.dueloop.sim.internal.disk;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The creations, renames and deletions that are not durable yet, oldest first.
 *
 * <p>Any of them may become durable without the others, as on btrfs, but never before those that it
 * builds on. So whatever survives is a tree, and a move never loses what it moves.
 */
final class NameJournal {
  /** One entry, or the two ends of a rename, of which the target is the last. */
  static final class Change {
    private String description;
    private List<Entry> entries;
    private final Deque<Change> buildsOn = new ArrayDeque<>(2);

    private Change(String description, List<Entry> entries) {
      this.description = description;
      this.entries = entries;
    }

    private Entry target() {
      return entries.get(entries.size() - 1);
    }

    private boolean crossesDirectories() {
      return entries.get(0).parent() != target().parent();
    }

    private void buildOn(@Nullable Change earlier) {
      if (earlier != null) {
        buildsOn.add(earlier);
      }
    }
  }

  private final Set<Change> unforced = new LinkedHashSet<>();
  private @Nullable Change lastMoveOfADirectory;

  /** Makes a change of one or two entries visible, but not durable. */
  void apply(String description, List<Entry> entries) {
    Change change = new Change(description, entries);
    Entry target = change.target();
    if (target.parent().entries.get(target.name()) instanceof Directory removed) {
      change.buildsOn.addAll(removed.unforced); // Those have emptied it.
    }
    if (change.crossesDirectories()) {
      for (Entry above = target.parent().place; above != null; above = above.parent().place) {
        change.buildOn(above.parent().lastChanges.get(above.name()));
      }
      if (target.inode() instanceof Directory) {
        // Out of order, two such moves could leave directories that hold only each other.
        change.buildOn(lastMoveOfADirectory);
        lastMoveOfADirectory = change;
      }
    }
    for (Entry entry : entries) {
      change.buildOn(entry.parent().lastChanges.put(entry.name(), change));
      entry.parent().unforced.add(change);
      entry.putIn(entry.parent().entries);
    }
    target.notePlace();
    unforced.add(change);
  }

  /** A file that has moved here from another directory may keep its old name too, as on btrfs. */
  void force(Directory directory) {
    for (Change change : List.copyOf(directory.unforced)) {
      Entry target = change.target();
      if (change.crossesDirectories()
          && target.parent() == directory
          && target.inode() instanceof RegularFile) {
        makeDurable(change, target);
        change.entries = List.of(change.entries.get(0));
        change.description = "the removal of the old name in " + change.description;
      } else {
        commit(change);
      }
    }
  }

  /** Makes a change durable, after those that it builds on. Their chain may be very long. */
  private void commit(Change last) {
    Deque<Change> waiting = new ArrayDeque<>(List.of(last));
    while (!waiting.isEmpty()) {
      Change change = waiting.element();
      if (!change.buildsOn.isEmpty()) {
        waiting.push(change.buildsOn.remove());
      } else if (unforced.remove(waiting.pop())) {
        change.entries.forEach(entry -> makeDurable(change, entry));
      }
    }
  }

  private static void makeDurable(Change change, Entry entry) {
    entry.putIn(entry.parent().durable);
    forget(change, entry);
  }

  private static void forget(Change change, Entry entry) {
    entry.parent().unforced.remove(change);
    entry.parent().lastChanges.remove(entry.name(), change);
  }

  int size() {
    return unforced.size();
  }

  /**
   * Keeps the changes that are chosen by their index, unless they build on one that is lost. Undoes
   * the rest, and describes those.
   */
  List<String> keepOnly(IntPredicate chosen) {
    List<Change> changes = List.copyOf(unforced);
    for (int i = 0; i < changes.size(); i++) {
      if (chosen.test(i) && changes.get(i).buildsOn.stream().noneMatch(unforced::contains)) {
        commit(changes.get(i));
      }
    }
    List<String> lost = new ArrayList<>();
    for (Change change : unforced) {
      lost.add(change.description);
      for (Entry entry : change.entries) {
        Directory parent = entry.parent();
        entry.with(parent.durable.get(entry.name())).putIn(parent.entries);
        forget(change, entry);
      }
    }
    unforced.clear();
    lastMoveOfADirectory = null;
    return lost;
  }
}
