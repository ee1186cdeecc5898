package io.dueloop.sim.internal.run;

import io.dueloop.sim.internal.fault.FaultSpec;

/** What each fault of the disks does to one host's. */
final class DiskFaults {
  private DiskFaults() {}

  /** For DISK_SLOW, DISK_ERROR, DISK_FULL and CORRUPT. Returns what ends it. */
  static Runnable begin(Host host, FaultSpec fault) {
    return () -> {}; // SCAFFOLD
  }

  /** Empties the disk of a host that has just crashed. */
  static void wipe(Host host) {
    // SCAFFOLD
  }
}
