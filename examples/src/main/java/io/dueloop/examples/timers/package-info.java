/** Small programs on timers: a late one and its cure, a game tick, and an election. */
package io.dueloop.examples.timers;
