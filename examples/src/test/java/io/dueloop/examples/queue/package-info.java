/**
 * A job queue with leases: a second system for the simulation to find bugs in, unlike Raft. Two
 * brokers, one active and one on standby, keep their state in a journal on a third host. Producers
 * put jobs, and workers claim and finish them. Only what these clients see is checked.
 */
package io.dueloop.examples.queue;
