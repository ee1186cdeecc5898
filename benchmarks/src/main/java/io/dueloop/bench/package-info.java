/** The benchmarks of {@code bin/bench}. docs/reference/performance.md has the method. */
@NullMarked
package io.dueloop.bench;

import org.jspecify.annotations.NullMarked;
