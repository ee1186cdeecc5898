/** Tasks: straight-line code that awaits, with asyncio's cancellation and order of events. */
@NullMarked
package io.dueloop.task;

import org.jspecify.annotations.NullMarked;
