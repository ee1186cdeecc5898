package io.dueloop.bench.net;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.dueloop.bench.harness.Meter;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.task.Async;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;

/** Sends a file from the page cache, over and over, to a thread that discards it. */
final class FileSending {
  private static final int MIB = 1 << 20;
  private static final int FILE_MIB = 64;
  private static final long FILE_BYTES = (long) FILE_MIB * MIB;
  private static final Duration STRETCH = Duration.ofMillis(1500);

  private interface Sender {
    void send(FileChannel file, Connection to) throws IOException;
  }

  private FileSending() {}

  static double[] sendFile() throws Exception {
    return measure((file, to) -> to.sendFile(file, 0, FILE_BYTES));
  }

  /** At its best: a direct buffer goes to the socket with no further copy. */
  static double[] readAndWrite() throws Exception {
    ByteBuffer block = ByteBuffer.allocateDirect(256 << 10);
    return measure(
        (file, to) -> {
          for (long position = 0; position < FILE_BYTES; ) {
            position += file.read(block.clear(), position);
            to.write(block.flip());
          }
        });
  }

  /** Microseconds for each MiB: of CPU time without the receiver's, and elapsed. */
  private static double[] measure(Sender sender) throws Exception {
    try (FileChannel file =
            FileChannel.open(
                Files.createTempFile("dueloop-bench", null), READ, WRITE, DELETE_ON_CLOSE);
        ServerSocketChannel listener = ServerSocketChannel.open()) {
      fill(file);
      listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      FutureTask<Long> received = new FutureTask<>(() -> discard(listener));
      Thread receiver = new Thread(received, "receiver");
      receiver.start();
      AtomicLong sentMib = new AtomicLong();
      double[] figures =
          Async.run(
              () -> {
                try (Connection to = Net.connect(listener.getLocalAddress())) {
                  Meter.Round round =
                      () -> {
                        sender.send(file, to);
                        sentMib.addAndGet(FILE_MIB);
                        return FILE_MIB;
                      };
                  Meter.repeat(round, STRETCH);
                  long warmUpMib = sentMib.get();
                  long before = cpuNanos(receiver);
                  double[] nanos = Meter.repeat(round, STRETCH);
                  double receiving =
                      (double) (cpuNanos(receiver) - before) / (sentMib.get() - warmUpMib);
                  return new double[] {(nanos[0] - receiving) / 1000, nanos[1] / 1000};
                }
              });
      Meter.check(received.get() == sentMib.get() * MIB, "not every byte arrived");
      return figures;
    }
  }

  private static void fill(FileChannel file) throws IOException {
    byte[] noise = new byte[MIB];
    new SplittableRandom(1).nextBytes(noise);
    while (file.size() < FILE_BYTES) {
      file.write(ByteBuffer.wrap(noise));
    }
    file.force(false);
  }

  private static long discard(ServerSocketChannel listener) throws IOException {
    try (SocketChannel from = listener.accept()) {
      ByteBuffer block = ByteBuffer.allocateDirect(MIB);
      long total = 0;
      for (int count; (count = from.read(block.clear())) >= 0; ) {
        total += count;
      }
      return total;
    }
  }

  @SuppressWarnings("deprecation") // Java 17 has no threadId.
  private static long cpuNanos(Thread thread) {
    return ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId());
  }
}
