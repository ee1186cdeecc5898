/** Netty's channels on a loop. Start at {@link io.dueloop.netty.Netty}. */
module io.dueloop.netty {
  requires transitive io.dueloop;
  requires transitive io.netty.common;
  requires transitive io.netty.transport;
  requires static org.jspecify;

  exports io.dueloop.netty;
}
