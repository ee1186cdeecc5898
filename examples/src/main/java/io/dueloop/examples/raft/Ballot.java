package io.dueloop.examples.raft;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** A node's term and its vote in that term. Both are on disk before anybody can see them. */
final class Ballot {
  static final int NOBODY = -1;

  private final Path folder;
  private final Path file;
  private int term;
  private int vote = NOBODY;

  Ballot(Path folder) throws IOException {
    this.folder = folder;
    file = folder.resolve("ballot");
    if (Files.exists(file)) {
      ByteBuffer saved = ByteBuffer.wrap(Files.readAllBytes(file));
      term = saved.getInt();
      vote = saved.getInt();
    }
  }

  int term() {
    return term;
  }

  int vote() {
    return vote;
  }

  /** Replaces the file by a rename, so that a crash leaves either the old ballot or the new. */
  void save(int newTerm, int newVote) throws IOException {
    Path draft = folder.resolve("ballot.new");
    Files.write(draft, ByteBuffer.allocate(8).putInt(newTerm).putInt(newVote).array());
    try (FileChannel written = FileChannel.open(draft, WRITE)) {
      written.force(true);
    }
    Files.move(draft, file, ATOMIC_MOVE);
    forceNames(folder);
    term = newTerm;
    vote = newVote;
  }

  /** A file that was made or renamed survives a power loss only once its folder is forced. */
  static void forceNames(Path folder) throws IOException {
    try (FileChannel names = FileChannel.open(folder, READ)) {
      names.force(true);
    }
  }
}
