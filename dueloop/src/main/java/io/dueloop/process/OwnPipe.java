package io.dueloop.process;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.channels.SelectableChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A pipe for one of a child's streams, which the JDK takes for a file and so leaves alone.
 *
 * <p>When a child exits, the JDK empties and closes the pipes that it made itself, sometimes before
 * {@link ProcessBuilder#start} has returned. That cuts off the child's descendants. Nor does
 * closing such a pipe wake a thread that is blocked on it. Linux lets a {@link Pipe} be opened as
 * {@code /proc/self/fd/N}, so a child can be redirected to one.
 */
final class OwnPipe {
  /** How many unused numbers are tried first. Three pipes take six. */
  private static final int GUESSES = 8;

  private static final boolean IS_POSSIBLE = new File("/proc/self/fdinfo").canRead();

  private final Pipe pipe;
  private final int descriptor;
  private final String name;

  private OwnPipe(Pipe pipe, int descriptor, String name) {
    this.pipe = pipe;
    this.descriptor = descriptor;
    this.name = name;
  }

  /** Opens this many pipes, or none if the system does not show their descriptors. */
  static synchronized List<OwnPipe> open(int count) throws IOException {
    List<OwnPipe> opened = new ArrayList<>();
    if (!IS_POSSIBLE || count == 0) {
      return opened;
    }
    // A new descriptor gets the lowest unused number, unless another thread frees a lower one.
    Set<Integer> used = ProcFs.descriptors(ProcFs.SELF);
    List<Integer> guesses =
        new ArrayList<>(
            IntStream.iterate(0, number -> number + 1)
                .filter(number -> !used.contains(number))
                .limit(GUESSES)
                .boxed()
                .toList());
    try {
      for (OwnPipe next; opened.size() < count && (next = openOne(guesses)) != null; ) {
        opened.add(next);
        guesses.remove(Integer.valueOf(next.descriptor));
      }
    } finally {
      if (opened.size() < count) {
        opened.forEach(OwnPipe::close);
        opened.clear();
      }
    }
    return opened;
  }

  private static @Nullable OwnPipe openOne(List<Integer> guesses) throws IOException {
    Pipe pipe = Pipe.open();
    OwnPipe found = null;
    try {
      found = findAmong(guesses, pipe);
      if (found == null) {
        found = findAmong(ProcFs.descriptors(ProcFs.SELF), pipe);
      }
      return found;
    } finally {
      if (found == null) {
        Launch.close(pipe.source());
        Launch.close(pipe.sink());
      }
    }
  }

  private static @Nullable OwnPipe findAmong(Iterable<Integer> descriptors, Pipe pipe)
      throws IOException {
    for (int descriptor : descriptors) {
      String name = ProcFs.target(ProcFs.SELF, descriptor);
      if (name.startsWith("pipe:")
          && ProcFs.isWritable(ProcFs.SELF, descriptor)
          && followsTheModeOf(pipe.sink(), descriptor)
          && name.equals(ProcFs.target(ProcFs.SELF, descriptor))) {
        return new OwnPipe(pipe, descriptor, name);
      }
    }
    return null;
  }

  /** A channel does not tell its descriptor, but only that one's flags change with its mode. */
  private static boolean followsTheModeOf(SelectableChannel channel, int descriptor)
      throws IOException {
    String before = ProcFs.flags(descriptor);
    channel.configureBlocking(false);
    String between = ProcFs.flags(descriptor);
    channel.configureBlocking(true);
    return !between.equals(before) && ProcFs.flags(descriptor).equals(before);
  }

  /** What a process that holds the pipe shows as the target of its descriptor. */
  String name() {
    return name;
  }

  /** It is valid until either end is taken or closed. */
  Redirect asInput() {
    return Redirect.from(file());
  }

  /** It is valid until either end is taken or closed. */
  Redirect asOutput() {
    return Redirect.to(file());
  }

  private File file() {
    return new File("/proc/self/fd/" + descriptor);
  }

  /** Closes the other end, of which the child has a copy by now. */
  InputStream takeReadingEnd() {
    Launch.close(pipe.sink());
    return Channels.newInputStream(pipe.source());
  }

  /** Closes the other end, of which the child has a copy by now. */
  OutputStream takeWritingEnd() {
    Launch.close(pipe.source());
    return Channels.newOutputStream(pipe.sink());
  }

  /** It does not block, and wakes a thread that is blocked on the pipe. */
  void close() {
    Launch.close(pipe.source());
    Launch.close(pipe.sink());
  }
}
