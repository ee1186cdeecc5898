package io.dueloop.internal.loop;

import io.dueloop.EventLoop;
import io.dueloop.LoopClock;
import io.dueloop.Poller;
import io.dueloop.internal.job.Propagation;
import io.dueloop.internal.watchdog.StallListener;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a builder has collected. */
public record Settings(
    String name,
    LoopClock clock,
    @Nullable VirtualTime virtualTime,
    boolean debug,
    FailureReporter.Handler exceptionHandler,
    long stallThresholdNanos,
    @Nullable StallListener observer,
    long spinNanos,
    @Nullable Function<? super EventLoop, ? extends Poller> poller,
    Propagation propagation,
    @Nullable Duration shutdownGrace,
    @Nullable World world) {}
