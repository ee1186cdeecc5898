/**
 * TCP, TLS, Unix-domain sockets and UDP on a loop. Tasks start at {@link io.dueloop.net.Net}, and
 * callbacks at {@link io.dueloop.net.Transports}.
 */
@NullMarked
package io.dueloop.net;

import org.jspecify.annotations.NullMarked;
