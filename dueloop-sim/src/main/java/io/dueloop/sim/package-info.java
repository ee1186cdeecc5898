/**
 * Runs many hosts in one thread, in virtual time and from one seed. Start at {@link
 * io.dueloop.sim.Simulation}.
 */
@NullMarked
package io.dueloop.sim;

import org.jspecify.annotations.NullMarked;
