/** The workloads of the simulation. */
@NullMarked
package io.dueloop.bench.sim;

import org.jspecify.annotations.NullMarked;
