package io.dueloop.stress;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.concurrent.ThreadLocalRandom;

/** How a client ends its connection. */
enum Misdeed {
  NONE,
  HALF_CLOSE,
  STALL,
  RESET,
  GARBAGE;

  static Misdeed any() {
    return oneOf(values());
  }

  @SafeVarargs
  static <T> T oneOf(T... choices) {
    return choices[ThreadLocalRandom.current().nextInt(choices.length)];
  }

  static Socket connect(SocketAddress server) throws IOException {
    Socket socket = new Socket();
    socket.setSoTimeout(60_000);
    socket.setTcpNoDelay(true);
    socket.connect(server);
    return socket;
  }

  static byte[] noise(int most) {
    byte[] bytes = new byte[ThreadLocalRandom.current().nextInt(1, most)];
    ThreadLocalRandom.current().nextBytes(bytes);
    return bytes;
  }

  /** Returns false if it has spoilt the connection, so that no answer is owed. */
  boolean commit(Socket socket) throws IOException, InterruptedException {
    switch (this) {
      case NONE -> {}
      case HALF_CLOSE -> socket.shutdownOutput();
      case STALL -> Thread.sleep(ThreadLocalRandom.current().nextInt(500));
      case RESET -> socket.setSoLinger(true, 0);
      case GARBAGE -> socket.getOutputStream().write(noise(2000));
    }
    return this != RESET && this != GARBAGE;
  }
}
