/**
 * Plants bugs in the Raft store and the job queue, and measures how soon the simulation finds them.
 */
package io.dueloop.examples.bugs;
