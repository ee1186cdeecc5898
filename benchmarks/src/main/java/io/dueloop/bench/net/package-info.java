/** The workloads of sockets: echo, HTTP, short connections and sending files. */
@NullMarked
package io.dueloop.bench.net;

import org.jspecify.annotations.NullMarked;
