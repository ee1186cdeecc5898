/** The workloads of tasks: switching, sleeping, selecting, timing out and cancelling. */
@NullMarked
package io.dueloop.bench.tasks;

import org.jspecify.annotations.NullMarked;
