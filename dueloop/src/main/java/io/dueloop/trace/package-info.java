/** Records what a loop does, and draws it. Start at {@link io.dueloop.trace.Timeline}. */
@NullMarked
package io.dueloop.trace;

import org.jspecify.annotations.NullMarked;
