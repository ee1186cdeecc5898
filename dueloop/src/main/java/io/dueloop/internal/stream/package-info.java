/**
 * Reading and writing for tasks, over a small source and sink, so that sockets and pipes share it.
 */
@NullMarked
package io.dueloop.internal.stream;

import org.jspecify.annotations.NullMarked;
