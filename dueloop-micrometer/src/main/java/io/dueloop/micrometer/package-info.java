/** Micrometer meters for a loop: {@link io.dueloop.micrometer.LoopMetrics}. */
@NullMarked
package io.dueloop.micrometer;

import org.jspecify.annotations.NullMarked;
