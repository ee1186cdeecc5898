package io.dueloop.internal.watchdog;

import io.dueloop.internal.timer.Overdue;
import java.time.Duration;

/** One callback that keeps a loop for too long. Until that ends, nothing counts as overdue. */
public record StallRecord(Culprit culprit, Duration duration, Overdue overdue) {}
