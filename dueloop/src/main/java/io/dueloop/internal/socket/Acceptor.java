package io.dueloop.internal.socket;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.LoopAccess;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A listening socket on a loop. If accepting fails, as when descriptors run out, it pauses. */
public final class Acceptor {
  private static final Duration PAUSE = Duration.ofSeconds(1);

  /** So that a flood of connections leaves the loop time for the rest. */
  private static final int MOST_IN_AN_ITERATION = 128;

  private final EventLoop loop;
  private final LoopAccess access;
  private final ServerSocketChannel channel;
  private final SocketAddress address;
  private final Consumer<SocketChannel> taker;

  /** The reader, or the timer of a pause. */
  private Handle waiting;

  /** A descriptor to give up in a pause, since a logger's first report has files to open. */
  private @Nullable SocketChannel spare;

  public Acceptor(
      EventLoop loop,
      SocketAddress at,
      int backlog,
      Map<SocketOption<?>, Object> options,
      Consumer<SocketChannel> taker)
      throws IOException {
    this.loop = loop;
    this.access = LoopAccess.of(loop);
    this.taker = taker;
    access.checkMaySchedule("listen");
    // JDK 17 needs two descriptors for its first close. Without them it can never close a socket.
    SocketChannel.open().close();
    ServerSocketChannel opened =
        Sockets.resolved(at) instanceof UnixDomainSocketAddress
            ? ServerSocketChannel.open(StandardProtocolFamily.UNIX)
            : ServerSocketChannel.open();
    Sockets.prepare(opened, options, () -> bind(opened, at, backlog));
    channel = opened;
    address = channel.getLocalAddress();
    try {
      waiting = watch();
    } catch (RuntimeException refused) {
      Sockets.close(channel);
      throw refused;
    }
  }

  private Handle watch() {
    Handle reader = loop.addReader(channel, this::accept);
    try {
      spare = SocketChannel.open();
    } catch (IOException noneLeft) {
      spare = null;
    }
    return reader;
  }

  private void stopWaiting() {
    if (spare != null) {
      Sockets.close(spare);
    }
    waiting.cancel();
  }

  private static void bind(ServerSocketChannel channel, SocketAddress at, int backlog)
      throws IOException {
    if (at instanceof UnixDomainSocketAddress unix && isLeftOver(unix)) {
      Files.delete(unix.getPath());
    }
    try {
      channel.bind(at, backlog);
    } catch (BindException e) {
      throw Sockets.cannotBind(at, e);
    }
  }

  /** Whether the path is the socket of a process that has died. */
  private static boolean isLeftOver(UnixDomainSocketAddress at) throws IOException {
    int typeBits = 0170000;
    int socketType = 0140000;
    if (!Files.exists(at.getPath())
        || !Files.readAttributes(at.getPath(), BasicFileAttributes.class).isOther()
        || (at.getPath().getFileSystem().supportedFileAttributeViews().contains("unix")
            && ((int) Files.getAttribute(at.getPath(), "unix:mode") & typeBits) != socketType)) {
      return false;
    }
    try (SocketChannel probe = SocketChannel.open(StandardProtocolFamily.UNIX)) {
      probe.configureBlocking(false);
      probe.connect(at);
      return false;
    } catch (ConnectException nobodyListens) {
      return true;
    }
  }

  public SocketAddress address() {
    return address;
  }

  private void accept() {
    if (access.isClosing()) {
      close();
    }
    try {
      for (int left = MOST_IN_AN_ITERATION; left > 0 && channel.isOpen(); left--) {
        SocketChannel accepted = channel.accept();
        if (accepted == null) {
          return;
        }
        taker.accept(accepted);
      }
    } catch (IOException e) {
      stopWaiting();
      waiting = loop.callLater(PAUSE, () -> waiting = watch());
      access.report(
          "Accepting on "
              + address
              + " pauses for a second. If file descriptors ran out, raise the limit (ulimit -n). It failed",
          e,
          null);
    }
  }

  public void close() {
    if (!channel.isOpen()) {
      return;
    }
    stopWaiting();
    Sockets.close(channel);
    access.releaseClosedChannels();
    try {
      if (address instanceof UnixDomainSocketAddress unix) {
        Files.deleteIfExists(unix.getPath());
      }
    } catch (IOException e) {
      access.report("Could not delete the socket " + address, e, null);
    }
  }
}
