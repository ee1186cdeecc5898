package io.dueloop.http.internal.wire;

import io.dueloop.internal.util.SharedThreads;
import io.netty.handler.codec.http.HttpRequestDecoder;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Netty takes long to load, and starts the program's logging as it does, which would stall a loop.
 */
public final class Codec {
  private static final AtomicBoolean BEGUN = new AtomicBoolean();

  private Codec() {}

  /** From any thread: loads Netty's decoder in the background, unless that has begun. */
  public static void preload() {
    if (BEGUN.compareAndSet(false, true)) {
      SharedThreads.preload("dueloop-http-preload", HttpRequestDecoder::new);
    }
  }
}
