/**
 * Many runs of a scenario. {@code Search} tries the {@code Seeds}, branches from the runs in its
 * {@code Corpus}, and gives a failure to the {@code Shrinker}, while the {@code Supervisor} waits
 * on the caller's thread. Not API. It may use {@code report}, {@code run}, {@code fault} and {@code
 * events}.
 */
@NullMarked
package io.dueloop.sim.internal.search;

import org.jspecify.annotations.NullMarked;
