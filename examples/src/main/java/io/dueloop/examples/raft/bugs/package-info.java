/** Plants bugs in the store, and measures how soon the simulation finds them. */
package io.dueloop.examples.raft.bugs;
