/**
 * What a loop lends to the packages above it. Neither this package nor those inside it are API:
 * they may change in any release.
 *
 * <p>It may use {@code job} and {@code util}.
 */
@NullMarked
package io.dueloop.internal.loop;

import org.jspecify.annotations.NullMarked;
