/** Child processes. */
@NullMarked
package io.dueloop.bench.process;

import org.jspecify.annotations.NullMarked;
