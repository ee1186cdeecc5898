/**
 * Faults as values, and the two ways in which a seed draws them: {@code Chaos} at random times, and
 * {@code TargetedFaults} just after a host has done something. {@code AimedFaults} puts those of a
 * failure in new places, for shrinking. Not API. It may use {@code events}, and knows nothing of
 * loops.
 */
@NullMarked
package io.dueloop.sim.internal.fault;

import org.jspecify.annotations.NullMarked;
