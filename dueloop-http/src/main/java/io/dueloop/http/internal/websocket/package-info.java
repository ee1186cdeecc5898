/** WebSocket (RFC 6455) on a connection, for server and client alike. */
@NullMarked
package io.dueloop.http.internal.websocket;

import org.jspecify.annotations.NullMarked;
