package io.dueloop.agent;

import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.sim.Simulation;
import java.io.IOException;
import java.io.InputStream;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** Each script runs on the real loopback and on a host, and must see the same on both. */
class SocketsTest extends AgentFixture {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final InetSocketAddress ANY_PORT = new InetSocketAddress(LOOPBACK, 0);

  private interface Script {
    void run(Seen seen) throws Exception;
  }

  private interface Step {
    void run() throws Exception;
  }

  private static final class Seen {
    final List<String> lines = new ArrayList<>();

    void value(Callable<?> call) {
      lines.add(outcome(call));
    }

    void step(Step step) {
      value(
          () -> {
            step.run();
            return "done";
          });
    }

    /** Has another thread block in the call, and then takes the step. */
    void blocked(Thread.Builder kind, Callable<?> call, Meanwhile step) throws Exception {
      FutureTask<String> result =
          new FutureTask<>(() -> outcome(call) + ", " + Thread.currentThread().isInterrupted());
      Thread thread = kind.start(result);
      while (thread.isAlive() && !isBlocked(thread)) {
        Thread.sleep(1);
      }
      step.run(thread);
      lines.add(result.get());
    }

    private static boolean isBlocked(Thread thread) {
      StackTraceElement[] frames = thread.getStackTrace();
      return thread.getState() == Thread.State.WAITING
          || (frames.length > 0
              && frames[0].isNativeMethod()
              && frames[0].getClassName().startsWith("sun.nio.ch.")
              && frames[0].getMethodName().matches("read0|write0|receive0|accept|wait|poll"));
    }

    private static String outcome(Callable<?> call) {
      try {
        return String.valueOf(call.call());
      } catch (Exception thrown) {
        return thrown.getClass().getSimpleName();
      }
    }
  }

  private interface Meanwhile {
    void run(Thread blocked) throws Exception;
  }

  private static void sameAsReal(Script script) throws Exception {
    Seen real = new Seen();
    script.run(real);
    Simulation.explore(
        2,
        sim ->
            sim.client(
                "app",
                host -> {
                  Seen simulated = new Seen();
                  script.run(simulated);
                  assertThat(simulated.lines).isEqualTo(real.lines);
                }));
  }

  private record Pair(Socket near, Socket far) implements AutoCloseable {
    static Pair plain() throws IOException {
      try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK)) {
        return new Pair(new Socket(LOOPBACK, listener.getLocalPort()), listener.accept());
      }
    }

    static Pair ofChannels() throws IOException {
      try (ServerSocketChannel listener = ServerSocketChannel.open().bind(ANY_PORT)) {
        return new Pair(
            SocketChannel.open(listener.getLocalAddress()).socket(), listener.socket().accept());
      }
    }

    @Override
    public void close() throws IOException {
      near.close();
      far.close();
    }
  }

  private static final List<Callable<Pair>> PAIRS = List.of(Pair::plain, Pair::ofChannels);

  @Test
  void streamsTimeOutHalfCloseAndClose() throws Exception {
    for (Callable<Pair> kind : PAIRS) {
      sameAsReal(
          seen -> {
            try (Pair pair = kind.call()) {
              InputStream in = pair.near.getInputStream();
              pair.near.setSoTimeout(5);
              seen.value(in::read);
              pair.near.setSoTimeout(0);
              pair.far.getOutputStream().write(new byte[] {1, 2, (byte) 200});
              while (in.available() < 3) {
                Thread.onSpinWait();
              }
              seen.value(() -> List.of(in.read(), in.available(), in.read(), in.read()));
              var out = pair.far.getOutputStream();
              pair.far.shutdownOutput();
              seen.value(in::read);
              seen.value(pair.far::getOutputStream);
              seen.step(() -> out.write(1));
              pair.near.getOutputStream().write(7);
              seen.value(pair.far.getInputStream()::read);
              seen.value(() -> pair.near.getLocalPort() == pair.far.getPort());
              seen.value(() -> pair.near.getLocalAddress().getHostAddress());
              pair.near.setSoLinger(true, 3);
              pair.near.setTcpNoDelay(true);
              seen.value(() -> List.of(pair.near.getSoLinger(), pair.near.getTcpNoDelay()));
              pair.near.close();
              seen.value(in::read);
              seen.value(in::available);
              seen.value(pair.near::getInputStream);
            }
          });
    }
  }

  @Test
  void aBlockedReadEndsAsItsKindOfThreadAndSocketSay() throws Exception {
    for (Callable<Pair> kind : PAIRS) {
      sameAsReal(
          seen -> {
            for (Thread.Builder thread : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
              try (Pair pair = kind.call()) {
                seen.blocked(thread, pair.near.getInputStream()::read, _ -> pair.near.close());
              }
              try (Pair pair = kind.call()) {
                seen.blocked(
                    thread, pair.near.getInputStream()::read, _ -> pair.near.shutdownInput());
              }
              try (Pair pair = kind.call()) {
                seen.blocked(
                    thread,
                    pair.near.getInputStream()::read,
                    blocked -> {
                      blocked.interrupt();
                      if (!blocked.isVirtual() && pair.near.getChannel() == null) {
                        pair.far.getOutputStream().write(9);
                      }
                    });
                seen.value(pair.near::isClosed);
              }
            }
          });
    }
  }

  @Test
  void listenersTimeOutCloseAndRefuse() throws Exception {
    sameAsReal(
        seen -> {
          ServerSocket listener = new ServerSocket(0, 1, LOOPBACK);
          int port = listener.getLocalPort();
          seen.value(() -> new ServerSocket(port, 1, LOOPBACK));
          listener.setSoTimeout(5);
          seen.value(listener::accept);
          listener.setSoTimeout(0);
          seen.blocked(Thread.ofPlatform(), listener::accept, _ -> listener.close());
          try (Socket holder = new Socket()) {
            holder.bind(ANY_PORT);
            seen.value(() -> new Socket(LOOPBACK, holder.getLocalPort()));
            seen.value(() -> SocketChannel.open(holder.getLocalSocketAddress()));
          }
          try (SocketChannel unconnected = SocketChannel.open()) {
            seen.step(unconnected.socket()::shutdownInput);
            seen.value(unconnected.socket()::getInputStream);
          }
        });
  }

  @Test
  void aBlockingWriteTakesAllItsBytes() throws Exception {
    sameAsReal(
        seen -> {
          try (Pair pair = Pair.ofChannels()) {
            FutureTask<Integer> count =
                new FutureTask<>(
                    () -> Channels.newInputStream(pair.far.getChannel()).readAllBytes().length);
            new Thread(count).start();
            seen.value(() -> pair.near.getChannel().write(ByteBuffer.allocate(300_000)));
            pair.near.close();
            seen.value(count::get);
          }
        });
  }

  @Test
  void selectorsWaitWakeAndClose() throws Exception {
    sameAsReal(
        seen -> {
          Thread.Builder thread = Thread.ofPlatform();
          Selector selector = Selector.open();
          try (Pair pair = Pair.ofChannels();
              ServerSocketChannel idle = ServerSocketChannel.open().bind(ANY_PORT)) {
            idle.configureBlocking(false).register(selector, OP_ACCEPT);
            SelectionKey key =
                pair.near.getChannel().configureBlocking(false).register(selector, OP_READ);
            seen.value(() -> selector.select(5));
            seen.value(() -> selector.select(-1));
            seen.value(() -> selector.wakeup().select());
            seen.blocked(thread, selector::select, _ -> selector.wakeup());
            seen.blocked(thread, selector::select, Thread::interrupt);
            seen.blocked(
                thread, selector::select, _ -> key.interestOps(OP_WRITE).selector().wakeup());
            seen.value(() -> selector.select(ready -> ready.interestOps(OP_READ)));
            seen.blocked(thread, selector::select, _ -> pair.far.getOutputStream().write(1));
            seen.value(key::readyOps);
            seen.value(() -> pair.near.getInputStream().read());
            var keys = selector.keys().iterator();
            pair.far.getChannel().configureBlocking(false).register(selector, 0);
            seen.step(keys::next);
            key.cancel();
            selector.selectNow();
            seen.value(() -> selector.keys().size());
            seen.blocked(thread, selector::select, _ -> selector.close());
            seen.value(selector::select);
          }
        });
  }

  @Test
  void pipesBlockAndEnd() throws Exception {
    sameAsReal(
        seen -> {
          Pipe pipe = Pipe.open();
          Callable<Integer> read = () -> pipe.source().read(ByteBuffer.allocate(8));
          seen.blocked(Thread.ofPlatform(), read, _ -> pipe.sink().write(ByteBuffer.allocate(3)));
          try (Selector selector = Selector.open()) {
            pipe.source().configureBlocking(false).register(selector, OP_READ);
            seen.value(read);
            seen.blocked(Thread.ofPlatform(), selector::select, _ -> pipe.sink().close());
            seen.value(read);
          }
          pipe.source().close();
          seen.value(read);
        });
  }

  @Test
  void datagramSocketsBlockAndKeepAPacketsRoom() throws Exception {
    List<Callable<DatagramSocket>> kinds =
        List.of(
            () -> new DatagramSocket(ANY_PORT),
            () -> DatagramChannel.open().bind(ANY_PORT).socket());
    for (Callable<DatagramSocket> kind : kinds) {
      sameAsReal(
          seen -> {
            DatagramSocket near = kind.call();
            try (DatagramSocket far = kind.call()) {
              DatagramPacket packet = new DatagramPacket(new byte[9], 1, 6);
              Callable<List<?>> receive =
                  () -> {
                    near.receive(packet);
                    return List.of(packet.getLength(), packet.getPort() == far.getLocalPort());
                  };
              near.setSoTimeout(5);
              seen.value(receive);
              near.setSoTimeout(0);
              seen.step(() -> far.send(new DatagramPacket(new byte[1], 1)));
              far.connect(near.getLocalSocketAddress());
              for (int size : new int[] {2, 8}) {
                far.send(new DatagramPacket(new byte[size], size));
                seen.value(receive);
              }
              try (DatagramSocket unbound = new DatagramSocket(null)) {
                unbound.connect(far.getLocalSocketAddress());
                seen.value(() -> unbound.getLocalAddress().getHostAddress());
              }
              seen.blocked(Thread.ofPlatform(), receive, _ -> near.close());
              seen.value(receive);
            }
          });
    }
  }
}
