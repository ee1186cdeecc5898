/** JUnit tests on an event loop in virtual time. */
@NullMarked
package io.dueloop.junit;

import org.jspecify.annotations.NullMarked;
