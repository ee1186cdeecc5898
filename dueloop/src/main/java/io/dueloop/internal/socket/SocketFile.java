package io.dueloop.internal.socket;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import org.jspecify.annotations.Nullable;

/** The file that binding a Unix-domain socket has made. Another may take its path at any time. */
public final class SocketFile {
  private static final int TYPE_BITS = 0170000;
  private static final int SOCKET_TYPE = 0140000;

  private final Path path;
  private final @Nullable Object identity;

  SocketFile(Path path) throws IOException {
    this.path = path;
    this.identity = identityOf(path);
  }

  private static @Nullable Object identityOf(Path path) throws IOException {
    try {
      BasicFileAttributes file =
          Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
      return file.fileKey() != null ? file.fileKey() : file.creationTime();
    } catch (NoSuchFileException gone) {
      return null;
    }
  }

  /** Call it while the socket is open, since until then no other file can get the same inode. */
  void deleteUnlessReplaced() throws IOException {
    if (identity != null && identity.equals(identityOf(path))) {
      Files.deleteIfExists(path);
    }
  }

  /**
   * Deletes the socket of a process that has died, which is one that refuses a connection. On macOS
   * a live one with a full backlog does so too, and the JDK offers no way to tell them apart.
   */
  static void deleteIfStale(UnixDomainSocketAddress at) throws IOException {
    if (!isSocket(at.getPath())) {
      return;
    }
    try (SocketChannel probe = SocketChannel.open(StandardProtocolFamily.UNIX)) {
      probe.configureBlocking(false);
      probe.connect(at);
    } catch (ConnectException nobodyListens) {
      Files.deleteIfExists(at.getPath());
    } catch (SocketException busyOrForbidden) {
      // It may be alive, so binding is left to fail.
    }
  }

  /**
   * Whether a connect failed because the listener's backlog is full. The JDK gives that error no
   * class of its own and words it in the system's language, so the other causes are ruled out.
   */
  public static boolean isBacklogFull(UnixDomainSocketAddress at, IOException failure)
      throws IOException {
    return failure.getClass() == SocketException.class
        && !String.valueOf(failure.getMessage()).matches(".*(wrong type|too long|not permitted).*")
        && isSocket(at.getPath());
  }

  private static boolean isSocket(Path path) throws IOException {
    return Files.exists(path)
        && Files.readAttributes(path, BasicFileAttributes.class).isOther()
        && (!path.getFileSystem().supportedFileAttributeViews().contains("unix")
            || ((int) Files.getAttribute(path, "unix:mode") & TYPE_BITS) == SOCKET_TYPE);
  }
}
