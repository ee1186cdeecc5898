package io.dueloop.sim.internal.disk;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;

/** A directory's entries as they were when it was opened, sorted. */
final class SimDirectoryStream implements DirectoryStream<Path> {
  private final List<Path> entries;
  private final Filter<? super Path> filter;
  private boolean iterated;
  private boolean closed;

  SimDirectoryStream(SimPath path, Directory directory, Filter<? super Path> filter) {
    this.entries = directory.entries.keySet().stream().map(path::resolve).toList();
    this.filter = filter;
  }

  @Override
  public Iterator<Path> iterator() {
    if (closed || iterated) {
      throw new IllegalStateException("A directory stream gives one iterator, while it is open.");
    }
    iterated = true;
    return entries.stream().takeWhile(entry -> !closed).filter(this::accepts).iterator();
  }

  private boolean accepts(Path entry) {
    try {
      return filter.accept(entry);
    } catch (IOException e) {
      throw new DirectoryIteratorException(e);
    }
  }

  @Override
  public void close() {
    closed = true;
  }
}
