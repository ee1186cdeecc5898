/**
 * One run of a scenario. {@code Run} plays its events on the {@code SimThread}, until it has an
 * {@code Outcome}. A {@code Host} outlives its crashes, and has a new {@code HostProcess} for each
 * boot. {@code FaultPlanner} decides which faults come, and {@code FaultInjector} begins and ends
 * them. Not API. It may use {@code fault}, {@code net}, {@code disk} and {@code events}.
 */
@NullMarked
package io.dueloop.sim.internal.run;

import org.jspecify.annotations.NullMarked;
