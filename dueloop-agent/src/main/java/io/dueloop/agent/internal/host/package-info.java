/**
 * Joins the hooks to a simulation: it runs a host's threads as events, and loads a process's
 * classes.
 */
@NullMarked
package io.dueloop.agent.internal.host;

import org.jspecify.annotations.NullMarked;
