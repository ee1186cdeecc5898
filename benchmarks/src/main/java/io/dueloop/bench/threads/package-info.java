/** The workloads that cross between a loop and other threads. */
@NullMarked
package io.dueloop.bench.threads;

import org.jspecify.annotations.NullMarked;
