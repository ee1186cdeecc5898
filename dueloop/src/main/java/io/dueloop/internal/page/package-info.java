/** What the timeline's page and the simulation's diagram share: axis, zoom and style. Not API. */
@NullMarked
package io.dueloop.internal.page;

import org.jspecify.annotations.NullMarked;
