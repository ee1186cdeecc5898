package io.dueloop.micrometer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.LoopStats;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * A loop's {@link LoopStats} as meters, whose names begin with "dueloop." and whose tag "loop" is
 * the loop's name. So give each loop in a registry a name of its own.
 *
 * <pre>{@code
 * new LoopMetrics(loop).bindTo(registry);
 * }</pre>
 *
 * <p>Any thread may call it, and no method suspends. A scrape needs no help from the loop, so it
 * works while that is blocked. The meters do not keep the loop alive.
 */
public final class LoopMetrics implements MeterBinder, AutoCloseable {
  private record Bound(MeterRegistry registry, Meter meter) {}

  private final List<EventLoop> loops;
  private final Tags furtherTags;
  private final List<Bound> bound = new ArrayList<>();

  /** Meters with no tag but the loop's name. */
  public LoopMetrics(EventLoop loop) {
    this(loop, Tags.empty());
  }

  /** Meters with further tags. */
  public LoopMetrics(EventLoop loop, Iterable<Tag> tags) {
    this(List.of(requireNonNull(loop, "loop is null. Pass the loop to measure.")), tags);
  }

  /** Meters for each loop of a group, with no tag but that loop's name. */
  public LoopMetrics(LoopGroup group) {
    this(requireNonNull(group, "group is null. Pass the group to measure.").loops(), Tags.empty());
  }

  private LoopMetrics(List<EventLoop> loops, Iterable<Tag> tags) {
    this.loops = loops;
    this.furtherTags = Tags.of(tags);
  }

  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    for (EventLoop loop : loops) {
      new Meters(loop, Tags.of("loop", loop.name()).and(furtherTags))
          .register(registry)
          .forEach(meter -> bound.add(new Bound(registry, meter)));
    }
  }

  /** Removes the meters from each registry. The loop is not affected. */
  @Override
  public synchronized void close() {
    bound.forEach(each -> each.registry.remove(each.meter));
    bound.clear();
  }

  /** The meters of one loop. */
  private record Meters(EventLoop loop, Tags tags) {
    Stream<Meter> register(MeterRegistry registry) {
      return Stream.of(
          gauge("timers.pending", "Timers that are not yet due", LoopStats::pendingTimers)
              .register(registry),
          gauge("backlog", "Callbacks that wait for their turn", LoopStats::backlog)
              .register(registry),
          gauge("tasks", "Tasks that have not ended", LoopStats::tasks).register(registry),
          gauge("channels", "Channels that the loop watches", LoopStats::channels)
              .register(registry),
          gauge("utilisation", "The busy share of all time run", LoopStats::utilisation)
              .register(registry),
          counter("iterations", "Iterations begun", LoopStats::iterations).register(registry),
          counter("stalls", "Callbacks that kept the loop for too long", LoopStats::stalls)
              .register(registry),
          counter("lags", "Iterations whose short callbacks added up", LoopStats::lags)
              .register(registry),
          counter("busy", "Time spent running", seconds(LoopStats::busyTime))
              .baseUnit("seconds")
              .register(registry),
          counter("idle", "Time spent waiting", seconds(LoopStats::idleTime))
              .baseUnit("seconds")
              .register(registry),
          FunctionTimer.builder(
                  "dueloop.timers.lateness",
                  loop,
                  it -> it.stats().dueTimers(),
                  read(seconds(LoopStats::totalLateness)),
                  SECONDS)
              .description("How late timers were")
              .tags(tags)
              .register(registry),
          TimeGauge.builder(
                  "dueloop.timers.worst.lateness",
                  loop,
                  SECONDS,
                  read(seconds(LoopStats::worstLateness)))
              .description("How late the latest timer so far was")
              .tags(tags)
              .register(registry));
    }

    private Gauge.Builder<EventLoop> gauge(
        String name, String description, ToDoubleFunction<LoopStats> value) {
      return Gauge.builder("dueloop." + name, loop, read(value))
          .description(description)
          .tags(tags);
    }

    private FunctionCounter.Builder<EventLoop> counter(
        String name, String description, ToDoubleFunction<LoopStats> value) {
      return FunctionCounter.builder("dueloop." + name, loop, read(value))
          .description(description)
          .tags(tags);
    }
  }

  private static ToDoubleFunction<EventLoop> read(ToDoubleFunction<LoopStats> value) {
    return loop -> value.applyAsDouble(loop.stats());
  }

  private static ToDoubleFunction<LoopStats> seconds(Function<LoopStats, Duration> time) {
    return stats -> time.apply(stats).toNanos() / 1e9;
  }
}
