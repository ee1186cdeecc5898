/** Python asyncio's event loop for the JVM. Start at {@link io.dueloop.EventLoop}. */
@SuppressWarnings("module") // The other modules are built after this one.
module io.dueloop {
  requires jdk.jfr;
  requires static java.management;
  requires static jdk.management;
  requires jdk.net; // For the times of keep-alive.
  requires static org.jspecify;

  exports io.dueloop;
  exports io.dueloop.net;
  exports io.dueloop.process;
  exports io.dueloop.sync;
  exports io.dueloop.task;
  exports io.dueloop.trace;
  exports io.dueloop.internal.loop to
      io.dueloop.http,
      io.dueloop.sim;
  exports io.dueloop.internal.job to
      io.dueloop.http,
      io.dueloop.sim;
  exports io.dueloop.internal.page to
      io.dueloop.sim;
  exports io.dueloop.internal.thread to
      io.dueloop.sim;
  exports io.dueloop.internal.stream to
      io.dueloop.http;
  exports io.dueloop.internal.util to
      io.dueloop.http,
      io.dueloop.sim;
}
