package io.dueloop.sim.internal.run;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dueloop.EventLoop;
import io.dueloop.sim.internal.disk.Disk;
import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.LogEntry;
import io.dueloop.sim.internal.events.Mishap;
import io.dueloop.sim.internal.events.Mishaps;
import io.dueloop.sim.internal.fault.FaultTarget;
import io.dueloop.sim.internal.net.Node;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A machine of one run. It is up, with a {@link HostProcess}, unless a crash is under way. Faults
 * may overlap, so it counts those of each kind, and heals when the count is back at zero.
 */
public final class Host {
  /** What each of its processes runs: the user's program. */
  @FunctionalInterface
  public interface Main {
    void run() throws Exception;
  }

  private static final long SOONEST_RESTART_NANOS = MILLISECONDS.toNanos(50);
  private static final long LATEST_RESTART_NANOS = MILLISECONDS.toNanos(900);

  final Run run;
  final Node node;
  final HostClock time;
  final FaultTarget target;
  final Main main;
  final Consumer<EventLoop.Builder> settings;

  /** How long its wake-ups and blocking calls take. The draws go on across boots. */
  final Draws timing;

  final Draws blocking;
  final Mishaps.Source slowCalls;

  /** Where the interrupts of its cancelled blocking calls arrive. */
  final Draws interrupts;

  private final Random random;
  final Disk disk;
  final SlowDisk slowDisk;
  private final Draws restarts;
  private final BuggifySites buggifySites = new BuggifySites(this);
  private @Nullable HostProcess process;
  boolean hasFinished;
  private int boots;
  private int crashes;
  private int powerLosses;
  private int pauses;

  /** The microsecond of its last disk call, and how many it has made in that. */
  private long microsOfDiskCalls;

  private int diskCalls;

  Host(Run run, String name, Main main, boolean isClient, Consumer<EventLoop.Builder> settings) {
    this.run = run;
    this.node = run.network.add(name);
    this.time = new HostClock(run.events);
    this.main = main;
    this.target = new FaultTarget(name(), isClient);
    this.settings = settings;
    timing = new Draws(run.seed, "timing", name);
    blocking = new Draws(run.seed, "blocking", name);
    slowCalls = run.mishaps.source(Mishap.Kind.SLOW_CALLS, name, name);
    interrupts = new Draws(run.seed, "interrupts", name);
    restarts = new Draws(run.seed, "restarts", name);
    random = new Random(new Draws(run.seed, "random", name).next());
    slowDisk = new SlowDisk(this);
    disk = new Disk(new HostMachine(this), run.seed, run.eventLog);
  }

  /** Boots, unless it is up or a crash is under way, and runs its first iteration at once. */
  void boot() {
    if (process == null && crashes == 0) {
      run.eventLog.add(LogEntry.Type.BOOT, name(), "boots", "", 0);
      boots++;
      process = new HostProcess(this);
      process.main.fire();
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
    if (process != null) {
      process.freeze();
      process = null;
    }
    slowDisk.endWait();
  }

  /**
   * Before each call of this host's code that changes its disk. If a crash strikes here, the call
   * never returns.
   */
  void beforeDiskCall() {
    HostProcess caller = process;
    if (caller == null || caller.isFrozen()) {
      return;
    }
    long micros = run.events.now() / 1_000;
    diskCalls = micros == microsOfDiskCalls ? diskCalls + 1 : 1;
    microsOfDiskCalls = micros;
    run.planner.willCallDisk(target, diskCalls, disk.mayTear());
    run.faults.strikeAtDiskCall(this, diskCalls);
    if (caller.isFrozen()) {
      throw stopCaller(caller, "has crashed at this disk call");
    }
  }

  /**
   * Holds the calling code, whose process has just ended, and returns what to throw if it cannot.
   */
  Error stopCaller(HostProcess caller, String what) {
    caller.standStill();
    return new Error("The " + this + " " + what + ". Nothing that it does from here on counts.");
  }

  /** Ends its process, and boots again soon. If the caller is that process, this never returns. */
  public void exit() {
    if (target.isClient()) {
      throw new IllegalStateException(
          "The " + this + " is a client, whose main must return. Declare it with sim.host.");
    }
    HostProcess ending = process;
    if (ending == null || run.isCallerDead()) {
      return;
    }
    if (run.thread.running() != ending || run.claims.areBeingChecked()) {
      endProcess("");
      run.faults.holdCalm(drawRestart(), FaultInjector.SCRIPTED, () -> endCrash(false));
      return;
    }
    if (time.afterWaits() > run.events.now()) {
      // It has run ahead of a slow disk, and what it has sent since must leave first.
      ending.freeze();
      run.events.at(
          time.afterWaits(),
          () -> {
            if (process == ending) {
              end("", true);
            }
          });
    } else {
      end("", true);
    }
    throw stopCaller(ending, "has exited");
  }

  /** Its process ends itself. Unless it {@code restarts}, it has done its work, and stays down. */
  void end(String how, boolean restarts) {
    endProcess(how);
    hasFinished = !restarts;
    if (restarts) {
      run.faults.restart(drawRestart(), () -> endCrash(false));
      stayDownUntilTheTimeItSaw();
    }
  }

  private void endProcess(String how) {
    run.eventLog.add(name(), "exits", how);
    run.planner.noted(target, "exits");
    crash(false);
  }

  private long drawRestart() {
    return run.events.now() + restarts.spread(SOONEST_RESTART_NANOS, LATEST_RESTART_NANOS);
  }

  /**
   * After a crash. Code that has run ahead of a slow disk may have stored a time that is still to
   * come, and the next boot must not find that its wall clock has gone back.
   */
  void stayDownUntilTheTimeItSaw() {
    if (time.furthestWallRead() > run.events.now()) {
      crashes++;
      run.faults.restart(time.furthestWallRead(), () -> endCrash(false));
    }
  }

  /** From its {@code main}, with the agent: starts a whole program. */
  public void runMain(Class<?> mainClass, List<String> arguments) {
    requireNonNull(requireNonNull(process).guest).runMain(mainClass, arguments);
  }

  public int boots() {
    return boots;
  }

  public boolean buggify(String site) {
    return !run.isCallerDead() && buggifySites.ask(site);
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
    if (process != null && pauses == 0) {
      process.resume();
    }
  }

  boolean isPaused() {
    return pauses > 0;
  }

  void skew(long wallNanos, long ratePartsPerMillion) {
    time.skew(wallNanos, ratePartsPerMillion);
    if (process != null) {
      process.wake(); // Its next timer is now due at another time.
    }
  }

  public String name() {
    return node.name();
  }

  public InetSocketAddress address(int port) {
    return new InetSocketAddress(node.address(), port);
  }

  public boolean isUp() {
    return crashes == 0;
  }

  public void mountDirsync() {
    disk.mountDirsync();
  }

  public Path disk() {
    return disk.rootForCaller();
  }

  public Clock wallClock() {
    return time.wallClock(ZoneOffset.UTC);
  }

  public Random random() {
    return random;
  }

  public void note(String text) {
    if (!run.isCallerDead()) {
      run.eventLog.add(LogEntry.Type.NOTE, name(), "notes:", text, 0);
      run.planner.noted(target, text);
    }
  }

  @Override
  public String toString() {
    return "host '" + LogEntry.oneLine(name()) + "'";
  }
}
