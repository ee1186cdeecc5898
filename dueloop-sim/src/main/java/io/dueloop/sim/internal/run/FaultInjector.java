package io.dueloop.sim.internal.run;

import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Sneaky;
import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.fault.Strength;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Begins and ends the faults of one run, and knows when the last is over. */
public final class FaultInjector {
  /** Takes the place of the number of a plan, for a fault that belongs to none. */
  public static final int SCRIPTED = 1 << 20;

  /** In the order in which they began. */
  public final List<FaultSpec> begun = new ArrayList<>();

  /** Whether {@code atMostDown} has kept a fault from striking. */
  boolean anyHeldBack;

  private final Run run;
  private final List<CompletableFuture<Boolean>> awaitingCalm = new ArrayList<>();

  private final List<Injected> awaitingDiskCall = new ArrayList<>();

  /** The crashes at a set time that have yet to strike. */
  private final List<Injected> comingCrashes = new ArrayList<>();

  /** How many faults, and times of chaos, have an end that is still to come. */
  private int unfinished;

  /** When the last of those ends. */
  private long lastEnd;

  private final Tolerance tolerance = new Tolerance();

  FaultInjector(Run run) {
    this.run = run;
  }

  /**
   * A fault from when it is injected: it waits, strikes, and is over. One may be over without
   * having struck.
   */
  private final class Injected {
    final FaultSpec fault;
    final List<Host> hosts;
    final boolean isPlanned;
    FaultSpec struck;
    @Nullable Runnable heal;
    int diskCallsSeen;

    Injected(FaultSpec fault, boolean isPlanned) {
      this.fault = fault;
      this.struck = fault;
      this.isPlanned = isPlanned;
      this.hosts = fault.hosts().stream().map(run::host).toList();
      fault.farSide().forEach(run::host);
    }

    void strike() {
      comingCrashes.remove(this);
      List<Host> victims = isPlanned ? tolerance.admit(fault, hosts, run.hosts()) : hosts;
      if (victims.isEmpty()) {
        anyHeldBack = true;
        return;
      }
      tolerance.struck(fault, victims);
      struck = fault.withHosts(victims.stream().map(Host::name).toList(), fault.farSide());
      begun.add(struck);
      run.eventLog.add("", struck.subject(), FaultSpec.isInstant(fault.kind()) ? "" : "begins");
      heal = begin(struck, victims);
      if (isPlanned && FaultSpec.isCrash(fault.kind())) {
        victims.forEach(Host::stayDownUntilTheTimeItSaw);
      }
    }

    void end() {
      awaitingDiskCall.remove(this);
      if (heal != null) {
        if (!FaultSpec.isInstant(fault.kind())) {
          run.eventLog.add("", struck.subject(), "ends");
        }
        heal.run();
      }
    }
  }

  /**
   * A fault's events come last among those of their time, in the order of their plans. So a run is
   * the same whether the fault was planned along the way, or known from the start as in a replay.
   */
  public void inject(FaultSpec given, int plan) {
    FaultSpec fault =
        given.diskCall() > 0 && given.start() != FaultSpec.NOW
            ? given
            : given.withStart(Math.max(given.start(), run.events.now())).withDiskCall(0);
    Injected injected = new Injected(fault, plan != SCRIPTED);
    if (FaultSpec.isCrash(fault.kind())
        && injected.hosts.stream().anyMatch(host -> host.target.isClient())) {
      throw new IllegalArgumentException(
          fault.subject()
              + " would crash a client, whose main must return. Declare it with sim.host.");
    }
    if (fault.diskCall() > 0) {
      awaitingDiskCall.add(injected);
    } else {
      run.events.lastAt(fault.start(), plan, injected::strike);
      if (FaultSpec.isCrash(fault.kind())) {
        comingCrashes.add(injected);
      }
    }
    delayCalm(Nanos.plus(fault.start(), fault.length()), plan, injected::end);
  }

  /** Whether that is certain. A planned crash is not, if the hosts that are down have a limit. */
  boolean willCrashBefore(Host host, long time) {
    return comingCrashes.stream()
        .filter(crash -> !crash.isPlanned || !tolerance.hasLimit())
        .anyMatch(crash -> crash.fault.start() < time && crash.hosts.contains(host));
  }

  /**
   * Whether a crash would cut a wait for a disk that has begun without knowing of it. A replay
   * would know, and so differ.
   */
  boolean isTooLateToPlan(FaultSpec fault) {
    return FaultSpec.isCrash(fault.kind())
        && fault.diskCall() == 0
        && !tolerance.hasLimit()
        && fault.hosts().stream()
            .map(name -> run.host(name).slowDisk.busyUntil())
            .anyMatch(end -> Math.max(fault.start(), run.events.now()) < end);
  }

  /** There is no calm before {@code end} has run at that time, unless that is never. */
  void delayCalm(long time, int plan, Runnable end) {
    if (time == Nanos.NEVER) {
      return;
    }
    lastEnd = Math.max(lastEnd, time);
    holdCalm(time, plan, end);
  }

  /**
   * Boots a host that has ended itself. Calm waits for that only if a fault may have been the
   * cause, or a host that exits at each boot would put it off for good.
   */
  void restart(long time, Runnable boot) {
    if (unfinished > 0 && run.events.now() <= lastEnd) {
      holdCalm(time, SCRIPTED, boot);
    } else {
      run.events.at(time, boot);
    }
  }

  public void atMostDown(int hosts) {
    tolerance.mostHosts = hosts;
  }

  /** Unlike {@link #delayCalm}, it gives a host that exits meanwhile no claim on the calm. */
  void holdCalm(long time, int plan, Runnable end) {
    unfinished++;
    run.events.lastAt(
        time,
        plan,
        () -> {
          unfinished--;
          end.run();
          if (unfinished == 0) {
            awaitingCalm.forEach(calm -> calm.complete(true));
            awaitingCalm.clear();
          }
        });
  }

  /**
   * Strikes with the faults that are set for this disk call.
   *
   * @param number of the call among the host's in this microsecond, from 1
   */
  void strikeAtDiskCall(Host host, int number) {
    long now = run.events.now();
    for (int i = 0; i < awaitingDiskCall.size() && host.isUp(); i++) {
      Injected aimed = awaitingDiskCall.get(i);
      if (aimed.hosts.get(0) == host && aimed.fault.start() <= now) {
        aimed.diskCallsSeen = now - aimed.fault.start() < 1_000 ? number : aimed.diskCallsSeen + 1;
        if (aimed.diskCallsSeen >= aimed.fault.diskCall()) {
          awaitingDiskCall.remove(i--);
          aimed.strike();
        }
      }
    }
  }

  /** Returns what ends it. */
  private Runnable begin(FaultSpec fault, List<Host> hosts) {
    return switch (fault.kind()) {
      case PARTITION, ONE_WAY, SLOW, LOSS, RESET, HANG_UP, STALL -> NetworkFaults.begin(run, fault);
      case DISK_SLOW, DISK_ERROR, DISK_FULL, CORRUPT -> {
        List<Runnable> heals = hosts.stream().map(host -> DiskFaults.begin(host, fault)).toList();
        yield () -> heals.forEach(Runnable::run);
      }
      case KILL, POWER_LOSS, WIPE, NEW_ADDRESS -> {
        boolean losingPower = fault.kind() != Fault.Kind.KILL;
        hosts.forEach(host -> host.crash(losingPower));
        if (fault.kind() == Fault.Kind.WIPE) {
          hosts.forEach(DiskFaults::wipe);
        } else if (fault.kind() == Fault.Kind.NEW_ADDRESS) {
          hosts.forEach(NetworkFaults::readdress);
        }
        yield () -> hosts.forEach(host -> host.endCrash(losingPower));
      }
      case PAUSE -> {
        hosts.forEach(host -> host.pause(true));
        yield () -> hosts.forEach(host -> host.pause(false));
      }
      case CLOCK_SKEW -> {
        Strength.Skew skew = Strength.skew(run.seed, fault);
        long step = skew.stepNanos();
        long rate = skew.partsPerMillion();
        hosts.forEach(host -> host.skew(step, rate));
        yield () -> hosts.forEach(host -> host.skew(-step, -rate));
      }
    };
  }

  public void awaitCalm() {
    Task.current();
    while (unfinished > 0) {
      CompletableFuture<Boolean> calm = new CompletableFuture<>();
      awaitingCalm.add(calm);
      try {
        Async.await(calm);
      } catch (Exception refused) {
        throw Sneaky.<RuntimeException>rethrow(refused);
      }
    }
  }
}
