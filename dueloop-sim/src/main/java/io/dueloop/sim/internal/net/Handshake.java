package io.dueloop.sim.internal.net;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.dueloop.sim.internal.events.Event;
import io.dueloop.sim.internal.events.EventQueue;
import org.jspecify.annotations.Nullable;

/**
 * Repeats a request to connect until it is answered, or for about 130 s. A server whose answer is
 * lost repeats that on a timer of its own.
 */
final class Handshake extends Event {
  private static final long FIRST_WAIT_NANOS = SECONDS.toNanos(1);

  /** Linux's {@code tcp_syn_retries}. */
  private static final int RETRIES = 6;

  /** Linux's {@code tcp_syn_linear_timeouts}, which kernels before 6.5 lack. */
  private static final int LINEAR_RETRIES = 4;

  /** Linux's {@code tcp_synack_retries}. */
  private static final int ANSWER_RETRIES = 5;

  /** At the other node. */
  private final class RepeatedAnswer extends Event {
    final Backoff waits = new Backoff(link.reverse(), events.now(), FIRST_WAIT_NANOS, 1);

    @Override
    protected void fire() {
      if (waits.tries() == ANSWER_RETRIES || !link.to.isPowered()) {
        repeatedAnswer = null;
        return;
      }
      waits.advance();
      events.schedule(this, waits.due());
      if (!link.isCut() && !link.reverse().isCut()) {
        answer.run();
      }
    }
  }

  private final Link link;
  private final EventQueue events;
  private final Runnable request;
  private final Runnable answer;
  private final Runnable giveUp;
  private final Backoff backoff;
  private final int retries;
  private @Nullable RepeatedAnswer repeatedAnswer;

  Handshake(Link link, Runnable request, Runnable answer, Runnable giveUp) {
    this.link = link;
    this.answer = answer;
    this.request = request;
    this.giveUp = giveUp;
    events = link.network.events;
    int linear = link.timers.oneIn(2) ? LINEAR_RETRIES : 0;
    retries = RETRIES + linear;
    backoff = new Backoff(link, events.now(), FIRST_WAIT_NANOS, 1 + linear);
  }

  /** Its time-outs count from here. */
  void begin() {
    backoff.restart(events.now());
    ask();
  }

  private void ask() {
    request.run();
    events.schedule(this, backoff.due());
  }

  @Override
  protected void fire() {
    if (backoff.tries() == retries) {
      giveUp.run();
    } else {
      backoff.advance();
      ask();
    }
  }

  /** A request has arrived, and its answer cannot get back. */
  void answerIsLost() {
    if (repeatedAnswer == null) {
      repeatedAnswer = new RepeatedAnswer();
    }
    repeatedAnswer.waits.restart(events.now());
    events.schedule(repeatedAnswer, repeatedAnswer.waits.due());
  }

  void end() {
    events.cancel(this);
    if (repeatedAnswer != null) {
      events.cancel(repeatedAnswer);
    }
  }
}
