package io.dueloop.examples.raft;

import java.io.IOException;
import java.nio.file.Path;

/** A member has lost something that it had forced. Others may count on that, so it stays out. */
final class DataLostException extends IOException {
  private static final long serialVersionUID = 1;

  DataLostException(Path file, String harm) {
    super(
        file
            + " "
            + harm
            + ". This member may have lost what it has promised, so it must not vote or count again."
            + " Leave it out: the others go on while they are a majority.");
  }
}
