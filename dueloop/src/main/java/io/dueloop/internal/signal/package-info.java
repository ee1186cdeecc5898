/**
 * The one owner of the process's signal handlers, for {@code Signals} and the second Ctrl-C.
 *
 * <p>It may use {@code util}.
 */
@NullMarked
package io.dueloop.internal.signal;

import org.jspecify.annotations.NullMarked;
