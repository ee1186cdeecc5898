/**
 * The entries of the ready queue, and how reports tell whose code an entry runs.
 *
 * <p>It may use {@code util}.
 */
@NullMarked
package io.dueloop.internal.job;

import org.jspecify.annotations.NullMarked;
