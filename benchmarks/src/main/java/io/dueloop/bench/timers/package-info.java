/** The workloads of timers and callbacks, and an adapter for each scheduler. */
@NullMarked
package io.dueloop.bench.timers;

import org.jspecify.annotations.NullMarked;
