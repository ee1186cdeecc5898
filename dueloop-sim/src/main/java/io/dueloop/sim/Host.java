package io.dueloop.sim;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dueloop.EventLoop;
import io.dueloop.internal.util.Require;
import io.dueloop.sim.internal.disk.Disk;
import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.LogEntry;
import io.dueloop.sim.internal.net.Node;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.Random;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A machine of one run. It is up, with a {@link HostProcess}, unless a crash is under way. Faults
 * may overlap, so it counts those of each kind, and heals when the count is back at zero.
 */
final class Host implements SimHost {
  final Run run;
  final Node node;
  final HostClock time;
  final boolean isClient;
  final Simulation.Program main;
  final Consumer<EventLoop.Builder> settings;

  /** How long its steps and blocking calls take. The draws go on across boots. */
  final Draws timing;

  final Draws blocking;
  private final Random random;
  private final Disk disk;
  private @Nullable HostProcess boot;
  private int crashes;
  private int powerLosses;
  private int pauses;

  /** The microsecond of its last disk call, and how many it has made in that. */
  private long microsOfDiskCalls;

  private int diskCalls;

  Host(
      Run run,
      String name,
      Simulation.Program main,
      boolean isClient,
      Consumer<EventLoop.Builder> settings) {
    this.run = run;
    this.node = run.network.add(name);
    this.time = new HostClock(run.events);
    this.main = main;
    this.isClient = isClient;
    this.settings = settings;
    timing = new Draws(run.seed, "timing", name);
    blocking = new Draws(run.seed, "blocking", name);
    random = new Random(new Draws(run.seed, "random", name).next());
    disk = new Disk(new HostMachine(this), run.seed, run.history);
  }

  /** Boots, unless it is up or a crash is under way, and takes its first step at once. */
  void boot() {
    if (boot == null && crashes == 0) {
      run.history.add(LogEntry.Type.BOOT, name(), "boots", "", 0);
      boot = new HostProcess(this);
      boot.fire();
    }
  }

  void crash(boolean losingPower) {
    crashes++;
    if (losingPower && powerLosses++ == 0) {
      node.setPowered(false);
    }
    node.endProcess();
    disk.endProcess();
    if (losingPower) {
      disk.losePower(NANOSECONDS.toSeconds(run.events.now()));
    }
    if (boot != null) {
      boot.freeze();
      boot = null;
    }
  }

  /**
   * Before each call of this host's code that changes its disk. If a crash strikes here, it throws.
   */
  void beforeDiskCall() {
    if (boot == null || boot.isFrozen()) {
      return;
    }
    long micros = run.events.now() / 1_000;
    diskCalls = micros == microsOfDiskCalls ? diskCalls + 1 : 1;
    microsOfDiskCalls = micros;
    run.plans.willCallDisk(this, diskCalls);
    if (run.faults.strikeAtDiskCall(this, diskCalls)) {
      throw new Error(
          "The "
              + this
              + " has crashed at this disk call. Nothing that it does from here on counts.");
    }
  }

  void endCrash(boolean losingPower) {
    crashes--;
    if (losingPower && --powerLosses == 0) {
      node.setPowered(true);
    }
    boot();
  }

  void pause(boolean on) {
    pauses += on ? 1 : -1;
    if (boot != null && pauses == 0) {
      boot.resume();
    }
  }

  boolean isPaused() {
    return pauses > 0;
  }

  void skew(long wallNanos, long ratePartsPerMillion) {
    time.skew(wallNanos, ratePartsPerMillion);
    if (boot != null) {
      boot.wake(); // Its next timer is now due at another time.
    }
  }

  @Override
  public String name() {
    return node.name();
  }

  @Override
  public InetSocketAddress address(int port) {
    return new InetSocketAddress(node.address(), port);
  }

  @Override
  public boolean isUp() {
    run.checkCaller("isUp");
    return crashes == 0;
  }

  @Override
  public Path disk() {
    run.checkCaller("disk");
    return disk.rootForCaller();
  }

  @Override
  public Clock clock() {
    run.checkCaller("clock");
    return time.wallClock(ZoneOffset.UTC);
  }

  @Override
  public Random random() {
    run.checkCaller("random");
    return random;
  }

  @Override
  public void note(String text) {
    run.checkCaller("note");
    Require.given(text, "text");
    HostProcess caller = run.stepping();
    if (caller == null || !caller.isFrozen()) {
      run.history.add(LogEntry.Type.NOTE, name(), "notes:", text, 0);
      run.plans.noted(this, text);
    }
  }

  @Override
  public String toString() {
    return "host '" + LogEntry.oneLine(name()) + "'";
  }
}
