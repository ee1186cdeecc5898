package io.dueloop.sim.internal.disk;

import java.nio.file.Files;
import java.nio.file.Path;

/** Where the JDKs' own file systems differ, the simulated one follows the JDK that runs it. */
final class RunningJdk {
  private static final int RELEASE = Runtime.version().feature();

  /** Whether a lock of size zero reaches to the end of the file, however that grows. */
  static final boolean LOCKS_ALL_FOR_SIZE_ZERO = RELEASE >= 19;

  /** Whether {@code transferFrom} a position past the end makes the file grow. */
  static final boolean TRANSFERS_PAST_THE_END = RELEASE >= 21;

  /** Whether {@code transferFrom} refuses a source that it cannot read before all else. */
  static final boolean CHECKS_THE_SOURCE_FIRST = RELEASE >= 21;

  /** Whether an interrupt during a transfer closes the other channel as well. */
  static final boolean INTERRUPTS_BOTH_ENDS = RELEASE >= 22;

  /**
   * Whether a path that leads through a regular file counts as missing. That came with updates of
   * releases, so this asks the JDK about one of its own files.
   */
  static final boolean FINDS_NOTHING_BELOW_A_FILE =
      Files.notExists(Path.of(System.getProperty("java.home"), "lib", "modules", "below"));

  private RunningJdk() {}
}
