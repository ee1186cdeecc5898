package io.dueloop.sim.internal.net;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.EventLog;
import io.dueloop.sim.internal.events.EventQueue;
import io.dueloop.sim.internal.events.Message;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The kernel's half of one TCP connection, which behaves as Linux's does.
 *
 * <pre>
 * CONNECTING --accepted--&gt; OPEN --a reset, or a time-out--&gt; FAILED
 *
 * any state --closed by its owner, or lost with the power--&gt; CLOSED
 * </pre>
 *
 * <p>Bytes that arrived before a failure can still be read. The failure is told once, to a read or
 * a write, whichever meets it first. Bytes that reach an endpoint that is no longer open are
 * answered with a reset.
 */
final class TcpEndpoint {
  /** The bytes that a writer may be ahead of its reader. */
  static final int WINDOW = 64 << 10;

  private static final int SPLIT_ONE_IN = 8;

  /**
   * A write of TLS is split only within its first header. Its records' lengths differ from run to
   * run, so a later split would leave a different number of them whole.
   */
  private static final int TLS_HEADER = 5;

  /**
   * Longer than a host takes to wake, so that the first part of a split write can be read alone.
   */
  private static final long SPLIT_GAP_NANOS = MICROSECONDS.toNanos(150);

  private static final long CONNECT_AGAIN_NANOS = SECONDS.toNanos(1);

  private enum State {
    CONNECTING,
    OPEN,
    FAILED,
    CLOSED
  }

  final InetSocketAddress local;
  final InetSocketAddress remote;

  /** Those of its channel, once it has one. */
  Watchers watchers = new Watchers();

  private final SocketStack stack;
  private final Route out;

  /** The listener's port, by which the event log knows the connection. */
  private final int service;

  private final Deque<ByteBuffer> received = new ArrayDeque<>(2);
  private State state;

  /** Null until the other side has accepted, and after a hang-up. */
  private @Nullable TcpEndpoint peer;

  private @Nullable String untoldFailure;

  /** What this side has written, and the other has not read. */
  private int unread;

  private boolean inputEnded;
  private boolean outputEnded;
  private boolean encrypted;

  private TcpEndpoint(
      SocketStack stack, InetSocketAddress local, Node to, InetSocketAddress remote, State state) {
    this.stack = stack;
    this.local = local;
    this.remote = remote;
    this.state = state;
    service = state == State.CONNECTING ? remote.getPort() : local.getPort();
    out = new Route(stack.node.linkTo(to), () -> failBothEnds("Connection timed out"));
    stack.endpoints.add(this);
  }

  static TcpEndpoint connect(
      SocketStack stack, InetSocketAddress local, Node to, InetSocketAddress remote) {
    TcpEndpoint client = new TcpEndpoint(stack, local, to, remote, State.CONNECTING);
    client.sendRequest(client.logControl("connects to"));
    return client;
  }

  private void sendRequest(Message request) {
    out.send(request, () -> requestArrives(request));
  }

  Node remoteNode() {
    return out.link.to;
  }

  /**
   * At the other node. A listener whose backlog is full ignores the request, so it is sent again.
   */
  private void requestArrives(Message request) {
    if (state != State.CONNECTING) {
      return;
    }
    SocketStack theirs = remoteNode().stack();
    SimServerSocketChannel listener = theirs == null ? null : theirs.listenerAt(remote);
    if (theirs == null || listener == null) {
      String why = "Connection refused" + (theirs == null ? "" : theirs.hintFor(remote.getPort()));
      Message refusal = remoteNode().logControl("refuses", stack.node, service);
      new Route(remoteNode().linkTo(stack.node), () -> fail("Connection timed out"))
          .send(refusal, () -> fail(why));
    } else if (listener.isFull()) {
      EventQueue events = stack.node.network.events;
      events.at(events.now() + CONNECT_AGAIN_NANOS, () -> sendRequest(request));
    } else {
      TcpEndpoint server =
          new TcpEndpoint(theirs, /* local= */ remote, stack.node, /* remote= */ local, State.OPEN);
      server.peer = this;
      peer = server;
      server.out.send(server.logControl("accepts"), this::acceptanceArrives);
      listener.add(server);
    }
  }

  private void acceptanceArrives() {
    if (state == State.CONNECTING) {
      state = State.OPEN;
      watchers.changed();
    } else {
      sendReset();
    }
  }

  /** Returns false while it is still connecting. */
  boolean finishConnect() throws ConnectException {
    if (state == State.FAILED && peer == null && untoldFailure != null && !inputEnded) {
      throw new ConnectException(untoldFailure);
    }
    return state != State.CONNECTING;
  }

  boolean isConnecting() {
    return state == State.CONNECTING;
  }

  boolean isReadable() {
    return !received.isEmpty() || inputEnded || state == State.FAILED;
  }

  boolean isWritable() {
    return unread < WINDOW || state == State.FAILED;
  }

  int read(ByteBuffer into) throws SocketException {
    int count = 0;
    for (ByteBuffer first; into.hasRemaining() && (first = received.peek()) != null; ) {
      int part = Math.min(first.remaining(), into.remaining());
      into.put(first.array(), first.arrayOffset() + first.position(), part);
      if (!first.position(first.position() + part).hasRemaining()) {
        received.remove();
      }
      count += part;
    }
    if (count > 0 && peer != null) {
      peer.wasRead(count);
    }
    if (count > 0 || !into.hasRemaining() || !isReadable()) {
      return count;
    }
    if (untoldFailure != null && !inputEnded) {
      throw new SocketException(untoldFailure); // The JDK repeats this one to every later read.
    }
    return -1;
  }

  private void wasRead(int count) {
    boolean wasFull = unread >= WINDOW;
    unread -= count;
    if (wasFull) {
      watchers.changed();
    }
  }

  int write(ByteBuffer data) throws IOException {
    if (outputEnded) {
      throw new ClosedChannelException();
    }
    if (state == State.FAILED) {
      String failure = untoldFailure == null || inputEnded ? "Broken pipe" : untoldFailure;
      untoldFailure = null;
      throw new SocketException(failure);
    }
    byte[] bytes = new byte[Math.min(data.remaining(), WINDOW - unread)];
    if (bytes.length > 0) {
      data.get(bytes);
      unread += bytes.length;
      send(bytes);
    }
    return bytes.length;
  }

  private void send(byte[] bytes) {
    encrypted |= beginsATlsHandshake(bytes);
    EventLog eventLog = stack.node.network.eventLog;
    Message message =
        encrypted
            ? eventLog.addEncrypted(
                stack.node.name(), "sends TLS to", remoteNode().name(), service, bytes.length)
            : eventLog.addBytes(stack.node.name(), "sends to", remoteNode().name(), service, bytes);
    Draws splits = out.link.splits;
    int splittable = encrypted ? Math.min(bytes.length, TLS_HEADER) : bytes.length;
    int split =
        splits.oneIn(SPLIT_ONE_IN)
            ? 1 + (int) splits.below(Math.max(1, splittable - 1))
            : bytes.length;
    out.send(message, () -> bytesArrive(ByteBuffer.wrap(bytes, 0, split)));
    if (split < bytes.length) {
      out.send(
          message,
          () -> bytesArrive(ByteBuffer.wrap(bytes, split, bytes.length - split)),
          SPLIT_GAP_NANOS);
    }
  }

  /** The record type of a handshake, and a version from SSL 3.0 to TLS 1.3. */
  private static boolean beginsATlsHandshake(byte[] bytes) {
    return bytes.length > 5 && bytes[0] == 22 && bytes[1] == 3 && bytes[2] >= 0 && bytes[2] <= 4;
  }

  /** At the other node. */
  private void bytesArrive(ByteBuffer bytes) {
    if (peer == null) {
      fail("Connection reset"); // Whoever hung up on this side has closed its socket.
    } else if (peer.state != State.OPEN) {
      peer.sendReset();
    } else {
      peer.received.add(bytes);
      remoteNode().logReceipt("gets bytes from", stack.node, service);
      peer.watchers.changed();
    }
  }

  void shutdownOutput() {
    if (!outputEnded && state == State.OPEN) {
      out.send(
          logControl("ends its stream to"),
          () -> {
            if (peer != null && peer.state == State.OPEN) {
              peer.endInput();
            }
          });
    }
    outputEnded = true;
  }

  void endInput() {
    inputEnded = true;
    watchers.changed();
  }

  /** With input unread, the kernel sends a reset even if not asked to. */
  void close(boolean abort) {
    if (state == State.OPEN && (abort || !received.isEmpty())) {
      sendReset();
    } else {
      shutdownOutput();
    }
    forget();
  }

  /** The power has gone, with all that had not arrived yet. */
  void vanish() {
    out.clear();
    forget();
  }

  private void forget() {
    state = State.CLOSED;
    received.clear();
    stack.endpoints.remove(this);
  }

  private void sendReset() {
    TcpEndpoint target = peer;
    if (target != null) {
      out.send(logControl("sends a reset to"), () -> target.fail("Connection reset"));
    }
  }

  private void fail(String reason) {
    if (state == State.OPEN || state == State.CONNECTING) {
      state = State.FAILED;
      untoldFailure = reason;
      out.clear();
      watchers.changed();
    }
  }

  void resetBothEnds() {
    if (peer != null && state == State.OPEN) {
      log("loses its connection to");
      failBothEnds("Connection reset");
    }
  }

  private void failBothEnds(String reason) {
    fail(reason);
    if (peer != null) {
      peer.out.clear();
      peer.fail(reason);
    }
  }

  void hangUpBothEnds() {
    TcpEndpoint other = peer;
    if (other != null && state == State.OPEN) {
      log("is hung up on, and so is");
      hangUp();
      other.hangUp();
    }
  }

  private void hangUp() {
    peer = null;
    unread = 0;
    out.clear();
    state = state == State.CONNECTING ? State.OPEN : state;
    endInput();
  }

  private Message logControl(String verb) {
    return stack.node.logControl(verb, remoteNode(), service);
  }

  private void log(String verb) {
    stack.node.log(verb, remoteNode(), service);
  }
}
