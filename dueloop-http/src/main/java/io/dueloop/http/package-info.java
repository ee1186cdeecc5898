/**
 * HTTP/1.1 and WebSocket for tasks. Start at {@link io.dueloop.http.Http} for a server, and at
 * {@link io.dueloop.http.AsyncHttpClient} for a client.
 */
@NullMarked
package io.dueloop.http;

import org.jspecify.annotations.NullMarked;
