package io.dueloop.sim.internal.run;

import io.dueloop.sim.internal.events.EventLog;

/**
 * One thing that went wrong in a run.
 *
 * @param host empty if it belongs to none, as with a deadlock
 */
public record Failure(EventLog.Place place, String host, Verdict verdict) {}
