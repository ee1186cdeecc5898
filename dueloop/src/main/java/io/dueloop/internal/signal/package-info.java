/**
 * The one owner of the process's signal handlers, and the steps by which a signal stops the
 * process.
 *
 * <p>It may use {@code util}.
 */
@NullMarked
package io.dueloop.internal.signal;

import org.jspecify.annotations.NullMarked;
