package io.dueloop.net;

import io.dueloop.task.Awaitable;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * A byte stream for tasks, over TCP, TLS or a Unix-domain socket. Only its loop's owner may use it.
 *
 * <p><b>Reads</b> suspend until they have what they need. One task may read at a time. A read that
 * is cancelled or throws has consumed nothing. Bytes that arrived before a failure can still be
 * read, even after a write has thrown. Each call that fails throws an exception of its own, with
 * the type and message of {@link #failure}.
 *
 * <p><b>Writes</b> suspend while the peer is slow, and are done with the caller's buffer when they
 * return. Small ones coalesce until the task next suspends. Those of several tasks go out whole and
 * in order. A call that is cancelled has sent nothing, or else the connection has failed. A write
 * that fits within {@link NetOptions#withHighWaterMark} never fails it.
 */
public sealed interface Connection extends AsyncInput, AsyncOutput permits StreamConnection {
  /**
   * Reads at least one byte if there is room, and returns how many, or -1 at the end of the stream.
   */
  @Override
  int read(ByteBuffer into) throws IOException;

  /**
   * Reads exactly {@code count} bytes. Memory is taken as they arrive, not in advance.
   *
   * @throws EOFException if the stream ends first
   * @throws IOException at once, if {@code count} is above {@link NetOptions#withReadLimit}
   */
  @Override
  byte[] readExactly(int count) throws IOException;

  /**
   * Reads a line of UTF-8 that ends in LF or CRLF, and returns it without that. Malformed bytes
   * become U+FFFD. Returns null at the end of the stream.
   *
   * @throws EOFException if the stream ends in the middle of a line, whose bytes {@link #read} then
   *     gives; see {@link NetOptions#withUnterminatedLastLine}
   * @throws LineTooLongException if the line is longer than {@link NetOptions#withLineLimit}
   */
  @Override
  @Nullable String readLine() throws IOException;

  /**
   * Reads through the delimiter, and returns what came before it, or null at the end of the stream.
   *
   * @throws EOFException if the stream ends after some bytes and before the delimiter
   * @throws LineTooLongException if there are more of them than {@link NetOptions#withLineLimit}
   */
  @Override
  byte @Nullable [] readUntil(byte[] delimiter) throws IOException;

  /** Writes all the remaining bytes. */
  @Override
  void write(ByteBuffer data) throws IOException;

  /** Writes all the bytes. */
  @Override
  void write(byte[] data) throws IOException;

  /** Writes the text as UTF-8. */
  @Override
  void write(String text) throws IOException;

  /**
   * Sends {@code count} bytes of the file from {@code position}, in order with writes, and returns
   * {@code count}. It suspends while the peer is slow, and other tasks' writes wait until it is
   * over. The file stays open, and its own position is neither used nor changed.
   *
   * <p>Without TLS, the kernel sends a file of the default file system with no copy. It may use the
   * file's pages after this returns, so a change to them can still reach the peer.
   *
   * <p><b>The disk is read on the loop</b>, up to 256 KiB at a time. What is not in the page cache
   * holds up the loop for as long as that read takes.
   *
   * <p>If it is cancelled, the file fails or the connection is closed once a part has been sent,
   * the connection fails, and a TCP peer sees a reset. Before that, the connection is unharmed.
   *
   * @throws EOFException if the file is too short, in which case nothing is sent, or is cut
   *     meanwhile
   * @throws IOException if the connection or the file fails, or either is closed
   * @throws IllegalArgumentException if {@code position} or {@code count} is negative
   * @throws IllegalStateException outside a task
   */
  long sendFile(FileChannel file, long position, long count) throws IOException;

  /**
   * Sends the end of the stream after what was written, and may suspend like a write. Reading goes
   * on. TLS 1.2 has no half-close, so there the peer drops the rest of its reply: reads give what
   * did come, and then throw an {@link javax.net.ssl.SSLException}.
   */
  @Override
  void shutdownOutput() throws IOException;

  /**
   * Switches to TLS, as client or server, and suspends for the handshake. Bytes that were received
   * and not read become part of it. Its failure or cancellation closes the connection, and {@link
   * #close} gives it up unless written bytes wait for it.
   */
  void startTls(Tls tls) throws IOException;

  /**
   * Sends what was written and then closes. It does not suspend; reads and writes that wait throw.
   * Sending goes on while the peer makes progress within {@link NetOptions#withCloseTimeout}, and a
   * closing loop waits for it within its grace period. Bytes that are lost at either limit are
   * reported to the loop's exception handler.
   *
   * <p>The socket lingers, and discards input, until the peer has taken the output and has ended
   * its stream or been silent for a second. So no reset destroys a last reply.
   *
   * <p>A task that is being cancelled sends no TLS {@code close_notify} by this call, since it may
   * not have written all. To say that it has, call {@link #shutdownOutput} first.
   *
   * <p>If the peer leaves while bytes are unsent, an outgoing connection reports that too, unless a
   * call or {@link #failure} has told you, or you have read after your last write or to the end. On
   * a server's connection only {@code failure} says so, because any peer can cause it. Bytes that a
   * closing loop loses make its {@code close(grace)} return false, and the kernel goes on sending
   * what it holds.
   *
   * <p>A lingering socket cannot see the last 3 KiB in the kernel's buffer, or any of a stream of
   * 14 KiB or less. If the peer has no room for those, is silent for a second and then sends, they
   * are lost with no report.
   */
  @Override
  void close();

  /** Closes now. Unsent bytes are dropped, and a TCP peer sees a reset. It does not suspend. */
  @Override
  void abort();

  /**
   * Done once the socket is closed. It never fails: see {@link #failure}. Cancelling it closes
   * nothing.
   */
  Awaitable<@Nullable Void> closed();

  /**
   * Done once no more input will arrive, though some may be unread: the way to notice, while
   * waiting for something else, that the peer has left. It cannot see past 128 KiB of unread input.
   */
  Awaitable<@Nullable Void> inputEnded();

  /** Whether no more input will arrive, as for {@link #inputEnded}. It does not suspend. */
  boolean isInputEnded();

  /**
   * What ended the connection, or its output. Null while it works, and if this side aborted it, or
   * closed it with all sent.
   */
  @Nullable IOException failure();

  /** The peer's address, even after closing. */
  SocketAddress remoteAddress();

  /** This side's address, even after closing. */
  SocketAddress localAddress();

  /**
   * The TLS session, with the peer's certificates and the requested names; null if there is none.
   */
  @Nullable SSLSession tlsSession();

  /** The protocol that ALPN chose, or null. */
  @Nullable String applicationProtocol();
}
