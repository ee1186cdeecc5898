package io.dueloop.internal.loop;
import io.dueloop.LoopObserver;
import io.dueloop.TaskThreads;
import io.dueloop.Poller;
import io.dueloop.LoopClock;
import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;

import io.dueloop.internal.job.Propagation;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a builder has collected. */
record Settings(
    String name,
    LoopClock clock,
    boolean debug,
    Consumer<LoopFailure> exceptionHandler,
    long stallThresholdNanos,
    @Nullable LoopObserver observer,
    long spinNanos,
    @Nullable Function<? super EventLoop, ? extends Poller> poller,
    @Nullable TaskThreads taskThreads,
    Propagation propagation,
    Duration shutdownGrace,
    @Nullable World world) {}
