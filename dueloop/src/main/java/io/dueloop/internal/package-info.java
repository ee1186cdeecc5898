/** What Dueloop's packages share among themselves. Not API: it may change in any release. */
@NullMarked
package io.dueloop.internal;

import org.jspecify.annotations.NullMarked;
