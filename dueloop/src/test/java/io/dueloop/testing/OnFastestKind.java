package io.dueloop.testing;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * For a test class that spends real time, as on sockets or processes. It runs on the fastest kind
 * of task thread, and with {@code -Dslow} {@link OnEachKind on each kind}.
 */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedClass(name = "{0}")
@MethodSource("io.dueloop.testing.LoopFixture#fastestKindUnlessSlow")
public @interface OnFastestKind {}
