/**
 * The event loop, with its handles, clocks and poller.
 *
 * <p>All loops share some daemon threads: the watchdog, and the workers behind {@code
 * Async.toThread}, name look-ups and TLS handshakes. They inherit no class loader, thread local,
 * thread group or priority from the thread that first needed them. Each piece of work runs under
 * the context class loader of the thread that asked for it.
 */
@NullMarked
package io.dueloop;

import org.jspecify.annotations.NullMarked;
