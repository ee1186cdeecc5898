package io.dueloop.internal.stream;

import java.io.IOException;
import java.nio.channels.FileChannel;

/** A {@link Sink} to which a {@link FileRegion} can be sent. */
public interface FileSink extends Sink {
  /** Whether {@link #transferFrom} works for this file. */
  boolean canTransferFrom(FileChannel file);

  /**
   * Has the kernel send some of the file. The backlog must be empty.
   *
   * @return how many bytes were taken, or -1 at the end of the file
   * @throws IOException if the file fails; the sink's own failure makes it {@link #isClosing}
   */
  long transferFrom(FileChannel file, long position, long most) throws IOException;
}
