package io.dueloop.examples.cache;

/** A well-formed request that the cache cannot carry out. The connection goes on. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  final String reply;

  Refusal(String message) {
    super(message, null, false, false);
    reply = Resp.error(message);
  }
}
