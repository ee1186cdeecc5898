package io.dueloop.trace;

import io.dueloop.internal.job.TraceSink;
import java.util.List;

/**
 * The events of a timeline at one moment, oldest first.
 *
 * @param since the loop time from which on it is complete
 */
record Recording(
    String loop, boolean virtualClock, long since, long dropped, List<TraceSink.Event> events) {}
