package io.dueloop.sim.internal.disk;

/** A file or a directory, apart from its name. Its identity is its file key. */
abstract sealed class Inode permits RegularFile, Directory {
  final long number;
  long createdMillis;
  long modifiedMillis;

  Inode(long number, long nowMillis) {
    this.number = number;
    createdMillis = nowMillis;
    modifiedMillis = nowMillis;
  }
}
