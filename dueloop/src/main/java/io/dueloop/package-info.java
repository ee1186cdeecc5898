/** The event loop, with its handles, clocks and poller. */
@NullMarked
package io.dueloop;

import org.jspecify.annotations.NullMarked;
