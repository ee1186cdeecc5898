/** Starts the agent. */
@NullMarked
package io.dueloop.agent.internal;

import org.jspecify.annotations.NullMarked;
