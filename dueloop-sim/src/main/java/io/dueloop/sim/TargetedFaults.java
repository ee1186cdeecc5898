package io.dueloop.sim;

import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.EventQueue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Plans faults as a run goes, for the moments at which they do most harm. Most bugs need a fault
 * within a millisecond of something else, which one at a random time seldom is.
 *
 * <p>It <em>rests</em> for a while, then <em>watches</em> for one kind of moment, lets a few of
 * those pass, and <em>strikes</em> at the next. Then it rests again, often so briefly that the next
 * fault hits the recovery from the last. Each fault has a plain time, so a replay needs nothing of
 * this class.
 *
 * <p>Half the time it has a {@link Habit}. Many bugs need the same blow two or three times in a
 * row, such as to each new leader, and independent choices would hardly ever agree so often.
 */
final class TargetedFaults {
  private enum Moment {
    /** The end of any step. Busy times have more of them. */
    STEP,
    /** A note, or a claim of {@code sometimes} that holds: what the scenario finds worth saying. */
    NOTE,
    DISK_CALL
  }

  /** What most strikes of one run have in common. Their lengths differ by up to four times. */
  private record Habit(Moment moment, Fault.Kind kind, long leastLength, boolean atOnce) {}

  private static final int MOST_PASSED = 8;
  private static final long LONGEST_DELAY_MICROS = 20_000;

  private final Chaos chaos;
  private final EventQueue clock;
  private final List<Fault.Kind> crashes;

  /**
   * Decides which notes count in this run, so that frequent ones do not always crowd out the rare.
   */
  private final long noteFilter;

  private final @Nullable Habit habit;

  /** The habit, if the next strike follows it. */
  private @Nullable Habit following;

  private long faultsLeft;
  private Moment watched = Moment.STEP;
  private long toPass;
  private long restUntil;

  /** When it settles for any step, since what it watches for may never come. */
  private long patientUntil;

  TargetedFaults(Chaos chaos, EventQueue clock, boolean atOnce) {
    this.chaos = chaos;
    this.clock = clock;
    crashes = chaos.kinds.stream().filter(Fault.Kind::isCrash).toList();
    noteFilter = chaos.draws.next();
    faultsLeft = chaos.draws.spread(2, Chaos.MOST_FAULTS);
    habit = chaos.draws.oneIn(2) ? drawHabit() : null;
    boolean early = atOnce || chaos.draws.oneIn(4);
    watchFrom(early ? chaos.from : chaos.from + chaos.draws.below(span() / 2 + 1));
    if (!atOnce) {
      // Hosts that are silent all the while give nothing to aim at, and should still meet a fault.
      chaos.scatterOne();
    }
  }

  private long span() {
    return chaos.until - chaos.from;
  }

  private long micros() {
    return clock.now() / 1_000;
  }

  private Moment drawMoment() {
    return chaos.draws.pick(
        crashes.isEmpty() ? List.of(Moment.STEP, Moment.NOTE) : List.of(Moment.values()));
  }

  /** Its faults are short enough that several fit in the span, one after another. */
  private Habit drawHabit() {
    Draws draws = chaos.draws;
    Moment moment = drawMoment();
    return new Habit(
        moment,
        draws.pick(moment == Moment.DISK_CALL ? crashes : chaos.kinds),
        draws.spread(span() / 128 + 1, span() / 8 + 1),
        !draws.oneIn(3));
  }

  private void watchFrom(long time) {
    following = habit == null || chaos.draws.oneIn(4) ? null : habit;
    watched = following == null ? drawMoment() : following.moment();
    // A habit is after turning points that follow one another, so it lets no note pass.
    boolean eager = following != null && watched == Moment.NOTE;
    toPass = eager ? 0 : chaos.draws.spread(1, MOST_PASSED) - 1;
    restUntil = time;
    patientUntil = time + span() / (eager ? 4 : 8);
  }

  private boolean strikesAt(Moment moment) {
    long now = micros();
    if (faultsLeft == 0 || now < restUntil || now >= chaos.until) {
      return false;
    }
    boolean wanted = moment == watched || (moment == Moment.STEP && now >= patientUntil);
    return wanted && toPass-- <= 0;
  }

  private void strike(Fault.Kind kind, List<String> victims, long delay, int diskCall) {
    long length =
        following == null
            ? chaos.drawLength()
            : chaos.draws.between(following.leastLength(), 4 * following.leastLength());
    chaos.add(kind, victims, micros() + delay, length, diskCall);
    faultsLeft--;
    watchFrom(micros() + chaos.draws.spread(100, Math.max(100, span() / 4)));
  }

  void stepped(Host host) {
    if (strikesAt(Moment.STEP)) {
      strikeSoon(host);
    }
  }

  void noted(Host host, String text) {
    if (watched == Moment.NOTE && counts(text) && strikesAt(Moment.NOTE)) {
      strikeSoon(host);
    }
  }

  /** Notes that differ only in their numbers are of one sort. */
  private boolean counts(String note) {
    return note.chars().filter(Character::isLetter).asLongStream().reduce(noteFilter, Draws::mix)
        >= 0;
  }

  void willCallDisk(Host host, int number) {
    if (!host.isClient && strikesAt(Moment.DISK_CALL)) {
      Fault.Kind kind = following == null ? chaos.draws.pick(crashes) : following.kind();
      strike(kind, List.of(host.name()), 0, number);
    }
  }

  /** Mostly the host itself, and half the time before anything that it has just sent can arrive. */
  private void strikeSoon(Host host) {
    Draws draws = chaos.draws;
    Fault.Kind kind = following == null ? draws.pick(chaos.kinds) : following.kind();
    List<String> victims =
        Chaos.canStrike(kind, host) && !draws.oneIn(4)
            ? List.of(host.name())
            : chaos.someVictims(kind);
    boolean atOnce = following == null ? draws.oneIn(2) : following.atOnce();
    strike(kind, victims, atOnce ? 1 : draws.spread(250, LONGEST_DELAY_MICROS), 0);
  }
}
