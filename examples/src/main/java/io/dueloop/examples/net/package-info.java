/** Small programs on sockets: an echo server, a line client, and a proxy. */
package io.dueloop.examples.net;
