/**
 * Checks a history for linearizability, and explains a violation. It uses only {@code events}, for
 * its wording of times and of users' text, and needs no simulation.
 */
@NullMarked
package io.dueloop.sim.internal.history;

import org.jspecify.annotations.NullMarked;
