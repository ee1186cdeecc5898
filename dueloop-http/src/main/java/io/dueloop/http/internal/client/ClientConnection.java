package io.dueloop.http.internal.client;

import io.dueloop.http.internal.message.Settings;
import io.dueloop.http.internal.wire.ResponseReader;
import io.dueloop.http.internal.wire.Wire;
import io.dueloop.net.Connection;
import org.jspecify.annotations.Nullable;

/** A connection to a server, with its decoder. */
final class ClientConnection {
  final Wire wire;
  final ResponseReader reader;

  /** Whether it has been idle in the pool, so that the server may have been closing it. */
  boolean reused;

  long idleSince;

  /** The exchange that it serves, if any. */
  @Nullable Exchange exchange;

  ClientConnection(Connection connection, Settings settings) {
    wire = new Wire(connection, settings.stallTimeout);
    reader = new ResponseReader(wire, settings);
  }

  /** Whether {@link Wire#fill} would add input without suspending. */
  boolean hasArrivals() {
    return wire.control.hasUnread();
  }

  /** Whether it is open, and the server has sent nothing that could pass for the next response. */
  boolean isClean() {
    return !wire.input().isReadable()
        && !hasArrivals()
        && !wire.connection.isInputEnded()
        && wire.connection.failure() == null;
  }
}
