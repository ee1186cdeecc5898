/**
 * The simulated network, behind the channels and the selector of {@code java.nio}. Not API. It may
 * use {@code events}, and knows nothing of loops.
 *
 * <p>TCP has Linux's default timers. A sender tries again after 0.2 s, and doubles the wait up to
 * two minutes. A connect tries again after 1 s, and then more seldom. A writer behind a full window
 * probes at a sender's pace, and gives up after 15 probes with no answer. Keep-alive follows the
 * socket's own {@code TCP_KEEPIDLE}, {@code TCP_KEEPINTERVAL} and {@code TCP_KEEPCOUNT}, and does
 * not probe a peer that has closed in good order. A healthy idle connection causes no events, so
 * keep-alive hides no deadlock. A reset discards what the kernel has not sent.
 *
 * <p>The congestion window matters only during a cut and at a reset. {@code LOSS} delays bytes and
 * connects, but never makes them give up. A server can accept half a round trip sooner than on
 * Linux. A positive {@code SO_LINGER} does not make {@code close} wait, and a socket cannot connect
 * to itself. {@code TCP_QUICKACK} and the multicast options are missing, and a datagram cannot be
 * scattered or gathered. Ports in {@code TIME_WAIT} never use up the dynamic ones.
 */
@NullMarked
package io.dueloop.sim.internal.net;

import org.jspecify.annotations.NullMarked;
