package io.dueloop.sim;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Random;

/**
 * A simulated machine. The scenario and the hosts' code may use it during its run, and no method
 * suspends. From a thread that is not simulated, or afterwards, all methods but {@link #name} and
 * {@link #address} throw {@link IllegalStateException}.
 */
public sealed interface SimHost permits HostHandle {
  /** The name that it was declared with. */
  String name();

  /**
   * Its present address, with that port. Addresses count from 127.77.0.1 in the order of
   * declaration, and only {@link Fault.Kind#NEW_ADDRESS} changes one.
   *
   * <p>A run has 65,534 addresses, for its hosts and for that fault.
   */
  InetSocketAddress address(int port);

  /** False from a crash until its next boot. A paused host is up. */
  boolean isUp();

  /** How often it has booted: 1 in its first boot. A rolling upgrade picks its version by this. */
  int boots();

  /**
   * Ends its process as {@link Fault.Kind#KILL} does, for a program that stops on an error. The
   * host boots again within a second. In the host's own code the call never returns, and no {@code
   * finally} acts, with the exceptions that {@link #disk} lists. Elsewhere it returns at once, and
   * does nothing if the host is down; {@link Simulation#awaitCalm} then waits for the boot.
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
   *
   * <p>A name has at most 255 bytes, a listing has no order that you can rely on, and the names of
   * temporary files repeat with the seed. Unless a fault of the disk is under way, a call takes no
   * time and does not fail. An interrupt closes a {@code FileChannel} for good, as it does outside
   * a simulation, and a time-out of {@code Async.toThread} sends one.
   *
   * <p>Of a sector's unforced versions, the disk remembers eight, which the seed picks. A file's
   * times are never lost, and a directory's size is 0. Where JDKs differ, as in {@code
   * transferFrom} past the end of a file, the disk follows the JDK that runs it. It is compared
   * with real files on Java 17 and 25.
   *
   * <p>A crash at a disk call holds the calling code still until the run is over. Inside your own
   * {@code synchronized} or a class initializer it throws an {@link Error} instead, so {@code
   * finally} blocks run, though they reach neither disk nor network. It does so too where a task
   * cannot suspend: on Java 21 to 23, in a stream's write, or anywhere without the JVM flag for
   * carried tasks. A callback or a {@code toThread} call gets that error once the run is holding
   * 100 of those. Any other lock stays held, so share none between boots. So does a monitor on a
   * {@code VIRTUAL} task thread, unless {@code java.lang} is open.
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
   *
   * <p>A spin on this clock or on the loop's ends: after 20,000 reads in one instant, each takes
   * 250 ns. Other hosts do not run meanwhile.
   */
  Clock clock();

  /** Its source of random numbers, which the seed decides. Its sequence goes on across boots. */
  Random random();

  /** Adds a line to the run's events, which a failure lists. */
  void note(String text);
}
