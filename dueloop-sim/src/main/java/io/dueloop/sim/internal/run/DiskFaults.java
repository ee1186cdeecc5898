package io.dueloop.sim.internal.run;

import io.dueloop.sim.internal.disk.Defect;
import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.fault.Strength;

/** What each fault of the disks does to one host's. */
final class DiskFaults {
  private DiskFaults() {}

  /** For DISK_SLOW, DISK_ERROR, DISK_FULL and CORRUPT. Returns what ends it. */
  static Runnable begin(Host host, FaultSpec fault) {
    Draws draws = new Draws(Strength.draws(host.run.seed, fault).next(), host.name());
    boolean aimed = fault.diskCall() > 0;
    return switch (fault.kind()) {
      case DISK_ERROR -> host.disk.defects.add(new Defect.Errors(draws, aimed));
      case DISK_FULL -> host.disk.defects.add(new Defect.Full(draws, aimed));
      case CORRUPT -> {
        host.disk.corrupt(draws);
        yield () -> {};
      }
      case DISK_SLOW -> host.slowDisk.add(fault, draws);
      default -> throw new IllegalArgumentException(fault + " is no fault of a disk.");
    };
  }

  /** Empties the disk of a host that has just crashed. */
  static void wipe(Host host) {
    host.disk.wipe();
  }
}
