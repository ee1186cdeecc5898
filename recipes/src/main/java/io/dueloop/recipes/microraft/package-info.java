/** MicroRaft, unchanged, on a loop and in the simulation. Start at {@code RaftNodes}. */
package io.dueloop.recipes.microraft;
