package io.dueloop.simulations.zookeeper;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Recognizes ZOOKEEPER-1549, which no release has mended. A server that has won an election takes a
 * snapshot at once, with transactions that no quorum has. If it is later told to truncate those,
 * the snapshot brings them back, and that server alone shows them. A search would find this again
 * and again, and seldom get to anything else.
 */
final class DirtySnapshot {
  private static final String MARK = "dirty-snapshot";
  private static final String PREFIX = "snapshot.";

  private DirtySnapshot() {}

  /** In a server that is about to truncate its log: marks its disk if a snapshot goes further. */
  static void beforeTruncatingTo(long zxid) {
    String[] names = new File(Server.SNAPSHOTS).list();
    for (String name : names == null ? new String[0] : names) {
      if (name.startsWith(PREFIX) && Long.parseLong(name.substring(PREFIX.length()), 16) > zxid) {
        System.out.println("keeps " + name + ", which is past the end of its log");
        try {
          Files.write(Path.of("/", MARK), new byte[0]);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
  }

  static boolean hasStruck(Path disk) {
    return Files.exists(disk.resolve(MARK));
  }
}
