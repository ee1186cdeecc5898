/** Runs Netty's channels, and so its protocols, on a loop. */
@NullMarked
package io.dueloop.netty;

import org.jspecify.annotations.NullMarked;
