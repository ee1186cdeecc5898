/**
 * Describes workloads, runs them in processes of their own, measures them and prints the tables.
 */
@NullMarked
package io.dueloop.bench.harness;

import org.jspecify.annotations.NullMarked;
