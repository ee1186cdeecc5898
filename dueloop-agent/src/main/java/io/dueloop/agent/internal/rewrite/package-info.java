/** The table of hooks, and the rewriting of classes that puts them in. */
@NullMarked
package io.dueloop.agent.internal.rewrite;

import org.jspecify.annotations.NullMarked;
