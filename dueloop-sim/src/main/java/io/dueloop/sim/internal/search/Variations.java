package io.dueloop.sim.internal.search;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.fault.Activity;
import io.dueloop.sim.internal.fault.Aim;
import io.dueloop.sim.internal.fault.FaultSchedule;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.fault.Note;
import io.dueloop.sim.internal.fault.PlannedFault;
import io.dueloop.sim.internal.fault.Strength;
import io.dueloop.sim.internal.fault.Trigger;
import io.dueloop.sim.internal.run.Outcome;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Draws schedules that resemble a failure's of two faults or more, and have fewer. Once a fault is
 * gone, the hosts do things at other times, and perhaps another host does them. So the faults
 * before it stay as they are, and those after it are moved, or else give way to newly targeted
 * ones.
 */
final class Variations {
  private static final int FEW = 5;
  private static final int MOST_SKIPPED = 8;
  private static final long LONGEST_DELAY_NANOS = MILLISECONDS.toNanos(20);

  private final Outcome failure;

  /** Earliest first. */
  private final List<PlannedFault> faults;

  Variations(Outcome failure) {
    this.failure = failure;
    faults =
        failure.planned().stream()
            .sorted(Comparator.comparingLong(each -> each.fault().start()))
            .toList();
  }

  FaultSchedule draw(Draws draws) {
    return draws.oneIn(4) ? retargeted(draws) : moved(drawKept(draws), draws);
  }

  private FaultSpec fault(int index) {
    return faults.get(index).fault();
  }

  /** The start of the run stands in for the fault before the first. */
  private long start(int index) {
    return index < 0 ? 0 : fault(index).start();
  }

  /** In the order of their planning, which decides between those of one time. */
  private List<PlannedFault> earliest(int count) {
    return failure.planned().stream().filter(faults.subList(0, count)::contains).toList();
  }

  /** All the faults of some of the kinds. */
  private List<PlannedFault> ofSomeKinds(Draws draws) {
    var kinds =
        new ArrayList<>(faults.stream().map(each -> each.fault().kind()).distinct().toList());
    draws.shuffle(kinds);
    var some = kinds.subList(0, (int) draws.between(1, kinds.size()));
    return faults.stream().filter(each -> some.contains(each.fault().kind())).toList();
  }

  /**
   * Keeps the first few faults, and has others targeted anew, from some time before a later one.
   */
  private FaultSchedule retargeted(Draws draws) {
    int kept = draws.oneIn(2) ? 0 : (int) draws.below(Math.min(FEW, faults.size() - 1));
    long latest = start((int) draws.between(kept, faults.size() - 1));
    long from = (draws.between(start(kept - 1), latest) / 1_000 + 1) * 1_000;
    return FaultSchedule.branching(earliest(kept), from, draws.next())
        .limitedTo(
            ofSomeKinds(draws).stream().map(each -> each.fault().kind()).toList(),
            faults.size() - 1);
  }

  /** Some, and not all. The last faults are the likeliest to matter. */
  private BitSet drawKept(Draws draws) {
    int size = faults.size();
    int few = (int) draws.between(1, Math.min(FEW, size - 1));
    BitSet kept = new BitSet();
    switch ((int) draws.below(8)) {
      case 0 -> kept.set(size - few, size);
      case 1 -> {
        int end = (int) draws.between(few, size);
        kept.set(end - few, end);
      }
      case 2 -> ofSomeKinds(draws).forEach(each -> kept.set(faults.indexOf(each)));
      case 3 -> IntStream.range(0, size).filter(i -> !draws.oneIn(3)).forEach(kept::set);
      case 4, 5 -> kept.set(0, size); // Less one, below.
      default -> {
        int dropped = (int) draws.spread(1, size - 1);
        int from = (int) draws.between(0, size - dropped);
        kept.set(0, from);
        kept.set(from + dropped, size);
      }
    }
    if (kept.isEmpty() || kept.cardinality() == size) {
      kept.flip((int) draws.below(size));
    }
    return kept;
  }

  private FaultSchedule moved(BitSet kept, Draws draws) {
    int unmoved = kept.nextClearBit(0);
    if (unmoved == kept.length() || draws.oneIn(4)) {
      unmoved = (int) draws.below(Math.max(1, unmoved));
    }
    boolean countsIterations = draws.oneIn(3);
    boolean followsNotes = !countsIterations && !draws.oneIn(3);
    boolean followsWork = draws.oneIn(2);
    boolean anyHost = !draws.oneIn(3);
    boolean lengthens = draws.oneIn(4);
    boolean merges = draws.oneIn(4);
    List<Aim> aims = new ArrayList<>();
    int previous = unmoved - 1;
    for (int i = kept.nextSetBit(unmoved); i >= 0; previous = i, i = kept.nextSetBit(i + 1)) {
      FaultSpec fault = Strength.pinned(failure.seed(), fault(i));
      if (merges) {
        fault = merged(fault, i + 1, kept);
      }
      if (lengthens && draws.oneIn(2)) {
        fault = fault.withLength(Math.min(fault.length(), Nanos.NEVER / 32) * draws.spread(2, 16));
      }
      long gap = drawGap(previous, i, aims.isEmpty(), draws);
      Aim.Cue cue = followsNotes ? noteBefore(i, start(previous), anyHost, draws) : null;
      if (cue != null) {
        // The note may come sooner than it did.
        gap = draws.between(0, Math.max(0, gap - cue.delay()));
      } else if (fault.diskCall() == 0 && countsIterations) {
        cue = iterationBefore(i, start(draws.oneIn(3) ? i - 1 : previous), previous + 1 < i, draws);
        gap = cue == null ? gap : 0;
      } else if (fault.diskCall() > 0 || (followsWork && !draws.oneIn(4))) {
        cue = workOf(i, anyHost && aims.isEmpty(), draws);
      }
      aims.add(
          new Aim(faults.get(i).with(fault), aims.isEmpty() ? start(previous) + gap : gap, cue));
    }
    return FaultSchedule.exactly(earliest(unmoved), null).followedBy(aims);
  }

  /** The fault, grown to do the work of those of its kind that are dropped from an index on. */
  private FaultSpec merged(FaultSpec first, int from, BitSet kept) {
    FaultSpec fault = first;
    for (int i = from; i < faults.size(); i++) {
      FaultSpec other = fault(i);
      boolean joinsHosts = FaultSpec.strikesHosts(fault.kind()) && fault.diskCall() == 0;
      boolean alike =
          joinsHosts ? other.kind() == fault.kind() : other.subject().equals(fault.subject());
      if (alike && !kept.get(i)) {
        List<String> hosts =
            Stream.concat(fault.hosts().stream(), other.hosts().stream())
                .distinct()
                .sorted()
                .toList();
        long length = Math.max(fault.length(), other.start() + other.length() - fault.start());
        fault = fault.withHosts(hosts, fault.farSide()).withLength(length);
      }
    }
    return fault;
  }

  /** The time between two faults that are kept. All between them are dropped. */
  private long drawGap(int previous, int index, boolean isFirst, Draws draws) {
    long gap = start(index) - start(previous);
    if (index == previous + 1 && !isFirst && !draws.oneIn(4)) {
      return gap;
    }
    long lost =
        IntStream.range(previous + 1, index)
            .mapToLong(i -> Math.min(fault(i).length(), start(index) - start(i)))
            .sum();
    long jitter = draws.spread(1_000, Math.max(1_000, gap)) * (draws.oneIn(2) ? 1 : -1);
    return Math.max(
        0,
        switch ((int) draws.below(6)) {
          case 0 -> gap;
          case 1 -> gap + jitter;
          case 2 -> gap - lost + (draws.oneIn(2) ? 0 : jitter / 16);
          case 3 -> start(index) - start(index - 1);
          default -> draws.between(0, gap);
        });
  }

  /** One of the last notes before a fault, and mostly one of a host that it strikes. */
  private Aim.@Nullable Cue noteBefore(int index, long since, boolean anyHost, Draws draws) {
    FaultSpec fault = fault(index);
    List<String> victims = draws.oneIn(3) ? null : fault.bothSides();
    List<Note> notes =
        failure.activity().notes().stream()
            .filter(note -> note.time() >= since && note.time() <= fault.start())
            .filter(note -> victims == null || victims.contains(note.host()))
            .toList();
    if (notes.isEmpty() || fault.diskCall() > 0 || draws.oneIn(8)) {
      return null;
    }
    long back = draws.oneIn(2) ? 1 : draws.spread(1, Math.min(notes.size(), MOST_SKIPPED));
    Note note = notes.get(notes.size() - (int) back);
    return new Aim.Cue(
        Trigger.NOTE, note.host(), anyHost, note.text(), 0, fault.start() - note.time());
  }

  /** Those of the victim that was the last to be at work before a fault. */
  private Activity.Iterations lastAtWork(int index, long since) {
    return fault(index).bothSides().stream()
        .map(host -> failure.activity().iterations(host, since, start(index)))
        .max(Comparator.comparingLong(Activity.Iterations::last))
        .orElseThrow();
  }

  /**
   * As many iterations of a victim as came before a fault. One that is dropped may have changed
   * that.
   */
  private Aim.@Nullable Cue iterationBefore(
      int index, long since, boolean afterADrop, Draws draws) {
    Activity.Iterations before = lastAtWork(index, since);
    long skipped = before.count() - 1 + (afterADrop && draws.oneIn(2) ? draws.between(-2, 2) : 0);
    return before.count() == 0
        ? null
        : new Aim.Cue(
            Trigger.ITERATION, before.host(), false, "", skipped, start(index) - before.last());
  }

  /** One of the next things that a victim does. */
  private Aim.Cue workOf(int index, boolean anyHost, Draws draws) {
    Activity.Iterations before = lastAtWork(index, 0);
    return new Aim.Cue(
        fault(index).diskCall() > 0 ? Trigger.DISK_CALL : Trigger.ITERATION,
        before.host(),
        anyHost,
        "",
        draws.spread(1, MOST_SKIPPED) - 1,
        draws.oneIn(4)
            ? draws.spread(1_000, LONGEST_DELAY_NANOS)
            : Math.min(start(index) - before.last(), LONGEST_DELAY_NANOS));
  }
}
