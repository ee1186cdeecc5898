/** Small programs on tasks: a crawler, a rate limiter, and a million sleepers. */
package io.dueloop.examples.tasks;
