package io.dueloop.sim;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Random;

/**
 * A simulated machine. The scenario and the hosts' code may use it during its run, and no method
 * suspends. Its name and address may be asked at any time.
 */
public sealed interface SimHost permits HostHandle {
  /** The name that it was declared with. */
  String name();

  /**
   * Its present address, with that port. Addresses count from 127.77.0.1 in the order of
   * declaration, and only {@link Fault.Kind#NEW_ADDRESS} changes one.
   */
  InetSocketAddress address(int port);

  /** False from a crash until its next boot. A paused host is up. */
  boolean isUp();

  /** How often it has booted: 1 in its first boot. A rolling upgrade picks its version by this. */
  int boots();

  /**
   * Ends its process as {@link Fault.Kind#KILL} does, for a program that stops on an error. The
   * host boots again within a second. In the host's own code the call never returns, and no {@code
   * finally} acts. Elsewhere it returns at once, and does nothing if the host is down.
   *
   * @throws IllegalStateException for a client, whose {@code main} must return
   */
  void exit();

  /**
   * Whether to take a rare path at this site, such as a time-out that comes early. It is seldom
   * true, and never outside the time of {@link Simulation#chaos}. A failure lists each true answer,
   * and shrinking takes away those that it does not need. Production code takes this method as a
   * {@code Predicate<String>}, which is always false outside tests.
   */
  boolean buggify(String site);

  /**
   * The root directory of its disk, for {@link java.nio.file.Files} and {@link
   * java.nio.channels.FileChannel}. {@link Fault.Kind#KILL} keeps all writes, and {@link
   * Fault.Kind#POWER_LOSS} may lose what was not forced. A file holds at most 256 MiB.
   *
   * <p>In this host's own code, the path and the channels opened through it are dead after this
   * boot. The set-up, a claim or another host gets a path that lasts for the run, even while this
   * host is down, and what those write is durable at once.
   *
   * <p>With {@code dueloop-agent}, {@code java.io.File} and {@code Path.of} reach these same files
   * in this host's own code. Anywhere else, pass the path itself: a library that is given its text
   * opens that name on the real disk.
   */
  Path disk();

  /**
   * Has each later creation, rename and deletion on its disk be durable at once, across all boots,
   * as Linux's mount option {@code dirsync} does. What a file holds still needs a force. It is for
   * a program that you cannot change, and that never forces a directory: without it, {@link
   * Fault.Kind#POWER_LOSS} may take a whole file whose data was forced.
   */
  void mountDirsync();

  /**
   * Its wall clock, in UTC. It begins at the start of 2030, and {@link Fault.Kind#CLOCK_SKEW} steps
   * it.
   */
  Clock clock();

  /** Its source of random numbers, which the seed decides. Its sequence goes on across boots. */
  Random random();

  /** Adds a line to the run's events, which a failure lists. */
  void note(String text);
}
