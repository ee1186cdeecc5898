package io.dueloop.stress;

import io.dueloop.http.Request;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;

/** A body that its URL names, so both sides know each byte, and no two requests share one. */
record Content(long seed, int size) {
  /** With at least two bytes and fewer than {@code most}, of any order of magnitude. */
  static Content any(int most) {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    return new Content(
        random.nextLong(), Math.max(2, random.nextInt(most) >> (2 * random.nextInt(6))));
  }

  static Content of(Request request) {
    return new Content(
        Long.parseLong(request.param("seed")), Integer.parseInt(request.param("size")));
  }

  String path(String route) {
    return "/" + route + "/" + seed + "/" + size;
  }

  byte[] bytes() {
    byte[] bytes = new byte[size];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }
}
