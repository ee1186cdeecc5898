/** The soak test of {@code bin/soak}. */
@NullMarked
package io.dueloop.stress;

import org.jspecify.annotations.NullMarked;
