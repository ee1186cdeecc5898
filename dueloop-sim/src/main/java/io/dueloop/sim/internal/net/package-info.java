/**
 * The simulated network, behind the channels and the selector of {@code java.nio}. Not API. It may
 * use {@code events}, and knows nothing of loops.
 */
@NullMarked
package io.dueloop.sim.internal.net;

import org.jspecify.annotations.NullMarked;
