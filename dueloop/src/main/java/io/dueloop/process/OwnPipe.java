package io.dueloop.process;

import io.dueloop.process.ProcFs.DescriptorInfo;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.List;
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
  /** How many pipes are tried with a guess, before all descriptors are searched for one. */
  private static final int GUESSES = 4;

  static final boolean IS_POSSIBLE = new File("/proc/self/fdinfo").canRead();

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
    try {
      for (OwnPipe next; opened.size() < count && (next = openOne()) != null; ) {
        opened.add(next);
      }
    } finally {
      if (opened.size() < count) {
        opened.forEach(OwnPipe::close);
        opened.clear();
      }
    }
    return opened;
  }

  /**
   * The reading end gets the lowest unused number, unless another thread opens or closes a file
   * meanwhile. A search takes as long as there are descriptors, so it is the last resort.
   */
  private static @Nullable OwnPipe openOne() throws IOException {
    for (int tries = 0; tries < GUESSES; tries++) {
      int guess = ProcFs.lowestUnusedDescriptor();
      if (guess < 0) {
        break;
      }
      OwnPipe found = openAndFind(pipe -> at(guess, pipe));
      if (found != null) {
        return found;
      }
    }
    return openAndFind(OwnPipe::search);
  }

  private interface Finder {
    @Nullable OwnPipe find(Pipe pipe) throws IOException;
  }

  private static @Nullable OwnPipe openAndFind(Finder finder) throws IOException {
    Pipe pipe = Pipe.open();
    OwnPipe found = null;
    try {
      found = finder.find(pipe);
      return found;
    } finally {
      if (found == null) {
        Launch.close(pipe.source());
        Launch.close(pipe.sink());
      }
    }
  }

  static @Nullable OwnPipe search(Pipe pipe) throws IOException {
    for (int descriptor : ProcFs.descriptors(ProcFs.SELF)) {
      if (ProcFs.target(ProcFs.SELF, descriptor).startsWith("pipe:")) {
        OwnPipe found = at(descriptor, pipe);
        if (found != null) {
          return found;
        }
      }
    }
    return null;
  }

  /**
   * Null unless the descriptor is the pipe's reading end. A channel does not tell its descriptor,
   * but only that one's flags change with its mode.
   */
  static @Nullable OwnPipe at(int descriptor, Pipe pipe) throws IOException {
    try (DescriptorInfo info = new DescriptorInfo(descriptor)) {
      String before = info.read();
      String flags = DescriptorInfo.field(before, "flags:");
      if (!flags.endsWith("0")) {
        return null; // It is open for writing, as a socket is.
      }
      pipe.source().configureBlocking(false);
      String between = info.read();
      pipe.source().configureBlocking(true);
      String inode = DescriptorInfo.field(before, "ino:");
      if (between.isEmpty()
          || DescriptorInfo.field(between, "flags:").equals(flags)
          || !DescriptorInfo.field(between, "ino:").equals(inode)
          || !info.read().equals(before)) {
        return null;
      }
      // Linux shows the inode from 5.14 on.
      String name =
          inode.isEmpty() ? ProcFs.target(ProcFs.SELF, descriptor) : "pipe:[" + inode + "]";
      return new OwnPipe(pipe, descriptor, name);
    }
  }

  /** What a process that holds the pipe shows as the target of its descriptor. */
  String name() {
    return name;
  }

  /** It is valid until either end is taken or closed. */
  Redirect asInput() {
    return Redirect.from(file());
  }

  /** Closes the writing end, since the JDK opens one of its own for the child. */
  Redirect asOutput() {
    Launch.close(pipe.sink());
    return Redirect.to(file());
  }

  private File file() {
    return new File("/proc/self/fd/" + descriptor);
  }

  /** Only after {@link #asOutput}. */
  ReadingEnd takeReadingEnd() {
    return new ReadingEnd(pipe.source());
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
