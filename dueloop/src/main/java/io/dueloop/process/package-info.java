/** The operating system's signals and child processes, on a loop. */
@NullMarked
package io.dueloop.process;

import org.jspecify.annotations.NullMarked;
