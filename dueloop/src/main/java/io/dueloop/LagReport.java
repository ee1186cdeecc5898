package io.dueloop;

import java.time.Duration;

/** The figures behind {@link Lag}. */
record LagReport(Duration duration, int callbacks, int delayedTimers, Duration worstLateness)
    implements Lag {}
