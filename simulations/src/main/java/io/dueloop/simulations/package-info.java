/** Other people's programs, unchanged, in a simulation with the agent. */
@NullMarked
package io.dueloop.simulations;

import org.jspecify.annotations.NullMarked;
