/**
 * What makes a run repeatable: its queue of events, its random draws, and its event log. Not API.
 * It uses only the JDK.
 */
@NullMarked
package io.dueloop.sim.internal.events;

import org.jspecify.annotations.NullMarked;
