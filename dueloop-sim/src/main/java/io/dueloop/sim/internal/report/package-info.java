/**
 * Turns a failed run into a message and a diagram. The diagram's page and scripts are resources of
 * this package. Not API. It may use {@code run}, {@code fault} and {@code events}.
 */
@NullMarked
package io.dueloop.sim.internal.report;

import org.jspecify.annotations.NullMarked;
