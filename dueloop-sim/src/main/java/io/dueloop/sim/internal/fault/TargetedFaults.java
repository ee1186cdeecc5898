package io.dueloop.sim.internal.fault;

import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.EventQueue;
import io.dueloop.sim.internal.fault.Victims.Sides;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Plans faults as a run goes, for just after a host has done something. Most bugs need a fault
 * within a millisecond of something else, which one at a random time seldom is.
 *
 * <p>After a cooldown it waits for one kind of {@link Trigger}, skips a few of those, and adds a
 * fault at the next. Then comes another cooldown, often so brief that the next fault hits the
 * recovery from the last. Each fault has a plain time, so a replay needs nothing of this class.
 *
 * <p>In half the runs, most faults follow one {@link Template}. Many bugs need the same fault two
 * or three times in a row, such as a crash of each new leader, and independent choices would hardly
 * ever agree so often.
 */
public final class TargetedFaults {
  /** What most faults of one run have in common. Their lengths differ by up to four times. */
  private record Template(Trigger trigger, Fault.Kind kind, long leastLength, boolean atOnce) {}

  private static final int MOST_SKIPPED = 8;
  private static final long LONGEST_DELAY_MICROS = 20_000;

  private final Chaos chaos;
  private final EventQueue clock;
  private final List<Fault.Kind> diskCallKinds;

  /**
   * Decides which notes count in this run, so that frequent ones do not always crowd out the rare.
   */
  private final long noteFilter;

  private final @Nullable Template template;

  /** The template, if the next fault follows it. */
  private @Nullable Template following;

  private long faultsLeft;
  private Trigger awaited = Trigger.ITERATION;

  /** Whether the awaited disk call is one at which a loss of power can tear a write, as few are. */
  private boolean tearing;

  private long toSkip;
  private long cooldownEnd;

  /** From then on any iteration will do, since the awaited trigger may never come. */
  private long fallbackTime;

  public TargetedFaults(Chaos chaos, EventQueue clock, boolean atOnce) {
    this.chaos = chaos;
    this.clock = clock;
    diskCallKinds = chaos.kinds.stream().filter(FaultSpec::fitsDiskCall).toList();
    noteFilter = chaos.draws.next();
    faultsLeft = chaos.draws.spread(2, Chaos.MOST_FAULTS);
    template = chaos.draws.oneIn(2) ? drawTemplate() : null;
    boolean early = atOnce || chaos.draws.oneIn(4);
    armAt(early ? chaos.from : chaos.from + chaos.draws.below(span() / 2 + 1));
    if (!atOnce) {
      // Hosts that are silent all the while give no trigger, and should still meet a fault.
      chaos.addAtRandomTime();
    }
  }

  private long span() {
    return chaos.until - chaos.from;
  }

  private long micros() {
    return clock.now() / 1_000;
  }

  private Trigger drawTrigger() {
    return chaos.draws.pick(
        diskCallKinds.isEmpty()
            ? List.of(Trigger.ITERATION, Trigger.NOTE)
            : List.of(Trigger.values()));
  }

  /** Its faults are short enough that several fit in the span, one after another. */
  private Template drawTemplate() {
    Draws draws = chaos.draws;
    Trigger trigger = drawTrigger();
    return new Template(
        trigger,
        draws.pick(trigger == Trigger.DISK_CALL ? diskCallKinds : chaos.kinds),
        draws.spread(span() / 128 + 1, span() / 8 + 1),
        !draws.oneIn(3));
  }

  private void armAt(long time) {
    following = template == null || chaos.draws.oneIn(4) ? null : template;
    awaited = following == null ? drawTrigger() : following.trigger();
    // A template is for faults at consecutive notes, such as each election, so it skips none.
    boolean everyNote = following != null && awaited == Trigger.NOTE;
    tearing =
        awaited == Trigger.DISK_CALL
            && (following == null ? diskCallKinds : List.of(following.kind()))
                .contains(Fault.Kind.POWER_LOSS)
            && chaos.draws.oneIn(2);
    toSkip = everyNote || tearing ? 0 : chaos.draws.spread(1, MOST_SKIPPED) - 1;
    cooldownEnd = time;
    fallbackTime = time + span() / (everyNote ? 4 : 8);
  }

  private boolean firesAt(Trigger trigger) {
    long now = micros();
    if (faultsLeft == 0 || now < cooldownEnd || now >= chaos.until) {
      return false;
    }
    boolean wanted = trigger == awaited || (trigger == Trigger.ITERATION && now >= fallbackTime);
    return wanted && toSkip-- <= 0;
  }

  private void addFault(Fault.Kind kind, Sides victims, long delay, int diskCall) {
    long length =
        following == null
            ? chaos.drawLength()
            : chaos.draws.between(following.leastLength(), 4 * following.leastLength());
    chaos.add(kind, victims, micros() + delay, length, diskCall);
    faultsLeft--;
    armAt(micros() + chaos.draws.spread(100, Math.max(100, span() / 4)));
  }

  public void iterated(FaultTarget host) {
    if (firesAt(Trigger.ITERATION)) {
      addFaultSoon(host);
    }
  }

  public void noted(FaultTarget host, String text) {
    if (awaited == Trigger.NOTE && counts(text) && firesAt(Trigger.NOTE)) {
      addFaultSoon(host);
    }
  }

  private boolean counts(String note) {
    return Note.sort(noteFilter, note) >= 0;
  }

  public void willCallDisk(FaultTarget host, int number, boolean mayTear) {
    if (tearing && !mayTear && micros() < cooldownEnd + span() / 16) {
      return;
    }
    if (!host.isClient() && firesAt(Trigger.DISK_CALL)) {
      Fault.Kind kind =
          tearing
              ? Fault.Kind.POWER_LOSS
              : following == null ? chaos.draws.pick(diskCallKinds) : following.kind();
      addFault(kind, Sides.of(List.of(host.name())), 0, number);
    }
  }

  /** Mostly the host itself, and half the time before anything that it has just sent can arrive. */
  private void addFaultSoon(FaultTarget host) {
    Draws draws = chaos.draws;
    Fault.Kind kind = following == null ? draws.pick(chaos.kinds) : following.kind();
    Sides victims =
        host.canSuffer(kind) && !draws.oneIn(4)
            ? chaos.victims.around(host.name(), kind)
            : chaos.victims.any(kind);
    boolean atOnce = following == null ? draws.oneIn(2) : following.atOnce();
    addFault(kind, victims, atOnce ? 1 : draws.spread(250, LONGEST_DELAY_MICROS), 0);
  }
}
