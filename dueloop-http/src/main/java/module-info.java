/** HTTP/1.1 and WebSocket for tasks. Start at {@link io.dueloop.http.Http}. */
module io.dueloop.http {
  requires transitive io.dueloop;
  requires io.netty.buffer;
  requires io.netty.codec;
  requires io.netty.codec.http;
  requires io.netty.common;
  requires io.netty.transport;
  requires static org.jspecify;

  exports io.dueloop.http;
}
