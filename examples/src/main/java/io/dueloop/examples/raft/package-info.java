/**
 * A key-value store that is replicated with Raft. Read {@code RaftNode} and {@code Leader} first.
 * It takes its folder and its randomness as arguments and starts no threads, so the same code runs
 * as real processes and in a simulation. {@code RaftScenario} is that simulation, with its {@code
 * Workload} and {@code Invariants}.
 */
package io.dueloop.examples.raft;
