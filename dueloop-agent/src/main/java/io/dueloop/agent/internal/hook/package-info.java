/**
 * What rewritten code calls. The JDK's classes call it too, so this package is defined in the boot
 * loader, and may use nothing but the JDK. It is not rewritten itself: here the clock and the
 * current thread are the real ones. Outside a simulation each hook does what the code did before. A
 * hook that the JDK may call while it links a lambda must use none.
 */
@NullMarked
package io.dueloop.agent.internal.hook;

import org.jspecify.annotations.NullMarked;
