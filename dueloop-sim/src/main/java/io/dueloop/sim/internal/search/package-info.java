/**
 * Many runs of a scenario. {@code Search} has an {@code Exploration} try the {@code Seeds} and
 * branch from the runs in its {@code Corpus}, and gives a failure to the {@code Shrinker}. The
 * {@code Supervisor} runs each {@code Batch} of theirs on the simulation's threads, and waits on
 * the caller's. Not API. It may use {@code report}, {@code run}, {@code fault} and {@code events}.
 */
@NullMarked
package io.dueloop.sim.internal.search;

import org.jspecify.annotations.NullMarked;
