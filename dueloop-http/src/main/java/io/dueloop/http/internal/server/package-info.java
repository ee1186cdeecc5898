/** The server: a connection's requests, the answer to each, and the routes. */
@NullMarked
package io.dueloop.http.internal.server;

import org.jspecify.annotations.NullMarked;
