package io.dueloop.sim.internal.fault;

import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.events.EventQueue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Gives each {@link Aim} a plain time as a run goes, one after another, so a replay needs nothing
 * of this class. A fault that no call of {@code chaos} would allow there is left out.
 */
public final class AimedFaults {
  /** A call of {@code chaos}, which lasts from now until {@code end}. */
  public record Period(int plan, long end, List<Fault.Kind> kinds, List<FaultTarget> hosts) {
    boolean allows(PlannedFault planned) {
      FaultSpec fault = planned.fault();
      return planned.plan() == plan
          && fault.start() / 1_000 < end / 1_000
          && kinds.contains(fault.kind())
          && hosts.stream()
              .filter(host -> host.canSuffer(fault.kind()))
              .map(FaultTarget::name)
              .toList()
              .containsAll(fault.bothSides());
    }
  }

  private final Deque<Aim> waiting;
  private final EventQueue clock;
  private final Consumer<PlannedFault> inject;
  private final List<Period> periods = new ArrayList<>();

  /** Who plays the part that a host had in the earlier run. */
  private final Map<String, String> cast = new HashMap<>();

  private long lastStart;
  private long skipped;

  public AimedFaults(List<Aim> aims, EventQueue clock, Consumer<PlannedFault> inject) {
    this.waiting = new ArrayDeque<>(aims);
    this.clock = clock;
    this.inject = inject;
  }

  public void allow(Period period) {
    periods.add(period);
    period.hosts().forEach(host -> cast.putIfAbsent(host.name(), host.name()));
    placeThoseWithoutACue();
  }

  public void iterated(FaultTarget host) {
    saw(Trigger.ITERATION, host, "", 0);
  }

  public void noted(FaultTarget host, String text) {
    saw(Trigger.NOTE, host, text, 0);
  }

  public void willCallDisk(FaultTarget host, int number) {
    saw(Trigger.DISK_CALL, host, "", number);
  }

  private void saw(Trigger trigger, FaultTarget host, String note, int diskCall) {
    Aim aim = waiting.peek();
    if (aim == null || clock.now() < lastStart + aim.gap() || !hasBegun(aim)) {
      return;
    }
    Aim.Cue cue = aim.cue();
    if (cue == null || cue.trigger() != trigger || Note.sort(0, note) != Note.sort(0, cue.note())) {
      return;
    }
    String usual = playerOf(cue.host());
    boolean fits = usual.equals(host.name()) || (cue.anyHost() && isAlike(usual, host));
    if (fits && skipped++ >= cue.skipped()) {
      cast.replaceAll(
          (part, player) ->
              player.equals(usual) ? host.name() : player.equals(host.name()) ? usual : player);
      place(clock.now() + (diskCall > 0 ? 0 : Math.max(1_000, cue.delay())), diskCall);
      placeThoseWithoutACue();
    }
  }

  private boolean isAlike(String name, FaultTarget host) {
    List<FaultTarget> both = List.of(host, new FaultTarget(name, host.isClient()));
    return periods.stream().anyMatch(period -> period.hosts().containsAll(both));
  }

  private boolean hasBegun(Aim aim) {
    return periods.stream().anyMatch(period -> period.plan() == aim.planned().plan());
  }

  private void placeThoseWithoutACue() {
    for (Aim aim; (aim = waiting.peek()) != null && aim.cue() == null && hasBegun(aim); ) {
      place(Math.max(lastStart + aim.gap(), clock.now() + 1_000), 0);
    }
  }

  /** In whole microseconds, which is how a token stores it. */
  private void place(long start, int diskCall) {
    PlannedFault earlier = waiting.remove().planned();
    lastStart = start / 1_000 * 1_000;
    skipped = 0;
    FaultSpec fault =
        earlier
            .fault()
            .withHosts(playersOf(earlier.fault().hosts()), playersOf(earlier.fault().farSide()))
            .withStart(lastStart)
            .withDiskCall(diskCall);
    periods.stream()
        .filter(period -> period.allows(earlier.with(fault)))
        .mapToLong(period -> Math.min(fault.length(), period.end() - fault.start()))
        .max()
        .ifPresent(length -> inject.accept(earlier.with(fault.withLength(length / 1_000 * 1_000))));
  }

  private String playerOf(String part) {
    return cast.getOrDefault(part, part);
  }

  private List<String> playersOf(List<String> parts) {
    return parts.stream().map(this::playerOf).sorted().toList();
  }
}
