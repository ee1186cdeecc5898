/** Python asyncio's event loop for the JVM. Start at {@link io.dueloop.EventLoop}. */
module io.dueloop {
  requires jdk.jfr;
  requires static org.jspecify;

  exports io.dueloop;
  exports io.dueloop.net;
  exports io.dueloop.process;
  exports io.dueloop.sync;
  exports io.dueloop.task;
  exports io.dueloop.trace;
}
