package io.dueloop.http.internal.server;

import io.dueloop.http.Handler;
import io.dueloop.http.internal.message.Settings;
import io.dueloop.internal.stream.ConnectionControl.Draining;
import io.dueloop.net.Connection;
import io.dueloop.net.ConnectionHandler;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import org.jspecify.annotations.Nullable;

/** What a server of the core runs for each connection, to speak HTTP on it. */
public record HttpService(Settings settings, Handler handler)
    implements ConnectionHandler, Draining<Connection> {
  @Override
  public void serve(Connection connection, Awaitable<?> stopping) throws Exception {
    new ServerConnection(connection, settings, handler, stopping).serve();
  }

  /** For a connection that has no server to stop it. */
  @Override
  public void handle(Connection connection) throws Exception {
    serve(connection, new Promise<@Nullable Void>());
  }
}
