package io.dueloop.agent.internal.hook;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.stream.Stream;

/** A folder's names as paths of the default file system. */
final class Listing implements DirectoryStream<Path> {
  private final Stream<Path> entries;
  private boolean closed;

  Listing(Path folder, Stream<String> names, Filter<? super Path> filter) {
    entries =
        names
            .takeWhile(name -> !closed)
            .map(folder::resolve)
            .filter(
                entry -> {
                  try {
                    return filter.accept(entry);
                  } catch (IOException e) {
                    throw new DirectoryIteratorException(e);
                  }
                });
  }

  /** The stream throws the right exception if it is closed, or has given an iterator. */
  @Override
  public Iterator<Path> iterator() {
    return entries.iterator();
  }

  @Override
  public void close() {
    closed = true;
    entries.close();
  }
}
