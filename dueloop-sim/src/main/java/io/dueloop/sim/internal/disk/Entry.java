package io.dueloop.sim.internal.disk;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A name in a directory, and what it stands for: null if nothing has that name. */
record Entry(Directory parent, String name, @Nullable Inode inode) {
  Entry with(@Nullable Inode other) {
    return new Entry(parent, name, other);
  }

  /** Has the events call its inode by this name. */
  void notePlace() {
    if (inode != null) {
      inode.place = this;
    }
  }

  void putIn(Map<String, Inode> names) {
    if (inode == null) {
      names.remove(name);
    } else {
      names.put(name, inode);
    }
  }
}
