/** Reads and writes messages on a connection, for server and client alike. */
@NullMarked
package io.dueloop.http.internal.wire;

import org.jspecify.annotations.NullMarked;
