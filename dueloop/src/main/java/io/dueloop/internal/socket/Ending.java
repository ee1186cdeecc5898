package io.dueloop.internal.socket;

/** What the peer is told, after the last byte, about the stream that it has read. */
public enum Ending {
  /** The stream is whole: it ends with {@code close_notify}, if there is TLS, and a FIN. */
  COMPLETE,

  /** Nobody has said that the stream is whole: it ends with a FIN alone. */
  UNCONFIRMED,

  /** The stream stops in the middle: it ends with a reset. */
  CUT_SHORT
}
