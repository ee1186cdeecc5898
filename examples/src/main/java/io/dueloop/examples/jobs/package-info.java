/** A service that runs commands and streams their output. Start at {@code JobRunner}. */
package io.dueloop.examples.jobs;
