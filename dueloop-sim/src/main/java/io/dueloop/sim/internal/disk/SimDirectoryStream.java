package io.dueloop.sim.internal.disk;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Spliterator;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * A directory's entries as they were at one moment: when it was opened, as on btrfs, or when the
 * first was asked for, as on ext4.
 */
final class SimDirectoryStream implements DirectoryStream<Path> {
  private final Stream<Path> entries;
  private final Filter<? super Path> filter;
  private boolean iterated;
  private boolean closed;

  SimDirectoryStream(SimPath path, Directory directory, Filter<? super Path> filter) {
    Disk disk = path.view.disk;
    Stream<String> names =
        disk.listsAsCreated()
            ? disk.list(directory).stream()
            : StreamSupport.stream(
                () -> disk.list(directory).spliterator(), Spliterator.ORDERED, false);
    this.entries = names.map(path::resolve);
    this.filter = filter;
  }

  @Override
  public Iterator<Path> iterator() {
    if (closed || iterated) {
      throw new IllegalStateException("A directory stream gives one iterator, while it is open.");
    }
    iterated = true;
    return entries.takeWhile(entry -> !closed).filter(this::accepts).iterator();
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
