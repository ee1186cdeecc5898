/**
 * Arithmetic, checks of arguments, logging and errors.
 *
 * <p>It uses only the JDK.
 */
@NullMarked
package io.dueloop.internal.util;

import org.jspecify.annotations.NullMarked;
