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

  private static final String FILE = "ballot";

  private final Path folder;
  private int term;
  private int vote;

  Ballot(Path folder) throws IOException {
    this.folder = folder;
    ByteBuffer saved = Checksums.read(folder.resolve(FILE));
    term = saved.getInt();
    vote = saved.getInt();
  }

  static boolean isIn(Path folder) {
    return !Files.notExists(folder.resolve(FILE));
  }

  /** A folder of 0.2.0 has a ballot with no checksum, and no record of its log's end. */
  static void migrate(Path folder) throws IOException {
    ByteBuffer saved = Checksums.readAll(folder.resolve(FILE));
    if (saved.remaining() == 2 * Integer.BYTES) {
      Log.create(folder);
      write(folder, saved.getInt(), saved.getInt());
    }
  }

  int term() {
    return term;
  }

  int vote() {
    return vote;
  }

  void save(int newTerm, int newVote) throws IOException {
    write(folder, newTerm, newVote);
    term = newTerm;
    vote = newVote;
  }

  /** Replaces the file by a rename, so that a crash leaves either the old ballot or the new. */
  static void write(Path folder, int newTerm, int newVote) throws IOException {
    Path draft = folder.resolve("ballot.new");
    Files.write(draft, Checksums.prefixed(ByteBuffer.allocate(8).putInt(newTerm).putInt(newVote)));
    try (FileChannel written = FileChannel.open(draft, WRITE)) {
      written.force(true);
    }
    Files.move(draft, folder.resolve(FILE), ATOMIC_MOVE);
    forceNames(folder);
  }

  /** A file that was made or renamed survives a power loss only once its folder is forced. */
  static void forceNames(Path folder) throws IOException {
    try (FileChannel names = FileChannel.open(folder, READ)) {
      names.force(true);
    }
  }
}
