package io.dueloop.conformance;

import static java.net.StandardSocketOptions.SO_KEEPALIVE;
import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_REUSEADDR;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static java.net.StandardSocketOptions.TCP_NODELAY;
import static java.time.Duration.ofMillis;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPCOUNT;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPIDLE;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPINTERVAL;

import com.google.gson.JsonArray;
import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.conformance.TcpRecording.Event;
import io.dueloop.internal.loop.CurrentLoop;
import io.dueloop.sim.Simulation;
import io.dueloop.sync.AsyncEvent;
import io.dueloop.task.Async;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;

/** Runs a recording's ops on the raw channels of a simulated host, for one boot of that host. */
final class TcpPlayer {
  private static final int BUFFER_BYTES = 32 * 1024;
  private static final String OK = "ok";

  /** The outcome of an op that leaves no event. */
  private static final String SILENT = "";

  private final EventLoop loop = EventLoop.current();
  private final SelectorProvider sockets = CurrentLoop.get().world.provider();
  private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
  private final Simulation sim;
  private final InetSocketAddress server;
  private SocketChannel connection;

  TcpPlayer(Simulation sim, InetSocketAddress server) {
    this.sim = sim;
    this.server = server;
  }

  /** An op is listed as pending while it runs, since a crash or the run's end gives no notice. */
  void play(List<JsonArray> ops, List<Event> events) {
    for (JsonArray op : ops) {
      String name = op.get(0).getAsString();
      events.add(new Event(now(), name, Event.PENDING));
      String outcome;
      try {
        outcome = run(name, op);
      } catch (IOException failure) {
        outcome = errno(failure);
      }
      events.remove(events.size() - 1);
      if (!outcome.equals(SILENT)) {
        events.add(new Event(now(), name, outcome));
      }
    }
  }

  private String run(String name, JsonArray op) throws IOException {
    return switch (name) {
      case "at" -> at(op.get(1).getAsLong());
      case "accept" -> accept();
      case "connect" -> connect();
      case "keep-alive" ->
          keepAlive(op.get(1).getAsInt(), op.get(2).getAsInt(), op.get(3).getAsInt());
      case "write" -> write(op.get(1).getAsInt());
      case "beat" -> beat(op.get(1).getAsInt(), op.get(2).getAsLong());
      case "read" -> read(op.get(1).getAsInt());
      case "count" -> count(op.get(1).getAsLong());
      case "close" -> close();
      case "abort" -> abort();
      default -> throw new IllegalArgumentException("There is no op " + op + ".");
    };
  }

  /** The JDK gives an error's number only as the C library's text for it. */
  private static String errno(IOException failure) {
    return switch (String.valueOf(failure.getMessage())) {
      case "Connection timed out" -> "ETIMEDOUT";
      case "Connection reset", "Connection reset by peer" -> "ECONNRESET";
      case "Connection refused" -> "ECONNREFUSED";
      case "Broken pipe" -> "EPIPE";
      default -> failure.toString();
    };
  }

  private String at(long time) {
    Async.sleep(timeTo(time));
    return SILENT;
  }

  private String accept() throws IOException {
    ServerSocketChannel listener = sockets.openServerSocketChannel();
    listener.configureBlocking(false);
    listener.setOption(SO_REUSEADDR, true).setOption(SO_RCVBUF, BUFFER_BYTES);
    listener.bind(server);
    SocketChannel accepted;
    while ((accepted = listener.accept()) == null) {
      await(loop::addReader, listener);
    }
    use(accepted);
    return OK;
  }

  private String connect() throws IOException {
    use(sockets.openSocketChannel());
    connection.connect(server);
    while (!connection.finishConnect()) {
      await(loop::addWriter, connection);
    }
    return OK;
  }

  private void use(SocketChannel channel) throws IOException {
    connection = channel;
    channel.configureBlocking(false);
    channel.setOption(TCP_NODELAY, true);
    channel.setOption(SO_SNDBUF, BUFFER_BYTES).setOption(SO_RCVBUF, BUFFER_BYTES);
  }

  private String keepAlive(int idle, int interval, int count) throws IOException {
    connection.setOption(TCP_KEEPIDLE, idle).setOption(TCP_KEEPINTERVAL, interval);
    connection.setOption(TCP_KEEPCOUNT, count).setOption(SO_KEEPALIVE, true);
    return SILENT;
  }

  private String write(int size) throws IOException {
    for (int left = size; left > 0; ) {
      await(loop::addWriter, connection);
      left -= connection.write(buffer.clear().limit(Math.min(left, BUFFER_BYTES)));
    }
    return OK;
  }

  private String beat(int count, long period) throws IOException {
    long start = now();
    for (int beat = 0; beat < count; beat++) {
      at(start + beat * period);
      write(1);
    }
    return OK;
  }

  private String read(int size) throws IOException {
    for (int left = size; left > 0; ) {
      int received = receive(left);
      if (received < 0) {
        return "eof";
      }
      left -= received;
    }
    return OK;
  }

  private String count(long deadline) throws IOException {
    int total = 0;
    try {
      int received;
      while ((received = Async.timeout(timeTo(deadline), () -> receive(BUFFER_BYTES))) >= 0) {
        total += received;
      }
      return "eof";
    } catch (TimeoutException reached) {
      return Integer.toString(total);
    }
  }

  private int receive(int most) throws IOException {
    await(loop::addReader, connection);
    return connection.read(buffer.clear().limit(Math.min(most, BUFFER_BYTES)));
  }

  private String close() throws IOException {
    connection.close();
    return SILENT;
  }

  private String abort() throws IOException {
    connection.setOption(SO_LINGER, 0);
    return close();
  }

  private void await(
      BiFunction<SelectableChannel, Runnable, Handle> watch, SelectableChannel channel) {
    AsyncEvent ready = new AsyncEvent();
    Handle watching = watch.apply(channel, ready::set);
    try {
      ready.await();
    } finally {
      watching.cancel();
    }
  }

  private long now() {
    return sim.now().toMillis();
  }

  private Duration timeTo(long time) {
    return ofMillis(time).minus(sim.now());
  }
}
