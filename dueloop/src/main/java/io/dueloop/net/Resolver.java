package io.dueloop.net;

import java.io.IOException;
import java.net.InetAddress;
import java.util.List;

/** Turns a host name into addresses. It is called off the loop, so it may block. */
@FunctionalInterface
public interface Resolver {
  /** The addresses, the preferred one first. */
  List<InetAddress> resolve(String host) throws IOException;
}
