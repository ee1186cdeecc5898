/** The workloads of HTTP and WebSocket. */
@NullMarked
package io.dueloop.bench.http;

import org.jspecify.annotations.NullMarked;
