package io.dueloop.sim.internal.net;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.EventLog;
import io.dueloop.sim.internal.events.Message;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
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
 * answered with a reset, which is sent only once, and so may be lost. A time-out fails only the end
 * that has it. {@link Sender} sends the stream; {@link Handshake} and {@link Probes} are its
 * timers.
 */
final class TcpEndpoint implements Stall.Traffic {
  /** The size of the send buffer, and of the receive buffer, unless an option sets it. */
  static final int WINDOW = 64 << 10;

  private static final int LEAST_SEND_BUFFER = 4608;
  private static final int LEAST_RECEIVE_BUFFER = 2304;
  private static final int LARGEST_BUFFER = 4 << 20;

  private static final String RESET = "Connection reset";
  private static final String TIMED_OUT = "Connection timed out";
  private static final String BROKEN_PIPE = "Broken pipe";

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

  /** How long Linux stays in TIME_WAIT, and how long a closed socket waits for its peer's end. */
  private static final long TIME_WAIT_NANOS = SECONDS.toNanos(60);

  private enum State {
    CONNECTING,
    OPEN,
    FAILED,
    CLOSED
  }

  final InetSocketAddress local;
  final InetSocketAddress remote;

  /** Those of its channel, once it has one. */
  private Watchers watchers = new Watchers();

  private SocketOptions options;
  private int sendBuffer;
  private int receiveBuffer;

  private final SocketStack stack;
  private final Route out;
  private final Sender sender;
  private final Probes probes;

  /** Null unless it is connecting. */
  private @Nullable Handshake handshake;

  private final Deque<ByteBuffer> received = new ArrayDeque<>(2);
  private State state;

  /** Null until the other side has accepted, and after a hang-up. */
  private @Nullable TcpEndpoint peer;

  private @Nullable String untoldFailure;

  /** Written, and held back by its node. */
  private long bytesHeld;

  private long bytesRead;
  private long bytesReceived;
  private boolean inputShutDown;
  private boolean peerEnded;
  private boolean readWasReset;
  private boolean outputEnded;
  private boolean encrypted;
  private boolean established;

  /** Whether its stream ended before the peer's, which makes it the one to stay in TIME_WAIT. */
  private boolean endedFirst;

  /** When the peer's stream ended. Until then, when its owner closed it. */
  private long waitsSince;

  private TcpEndpoint(
      SocketStack stack,
      InetSocketAddress local,
      Link link,
      InetSocketAddress remote,
      State state,
      SocketOptions options) {
    this.stack = stack;
    this.local = local;
    this.remote = remote;
    this.state = state;
    this.options = options;
    out = new Route(link);
    sender = new Sender(this, out);
    probes = new Probes(this, sender, out.link);
    sizeBuffers();
    stack.endpoints.add(this);
  }

  static TcpEndpoint connect(
      SocketStack stack, InetSocketAddress local, Link link, InetSocketAddress remote) {
    TcpEndpoint client =
        new TcpEndpoint(stack, local, link, remote, State.CONNECTING, new SocketOptions());
    Message request =
        client.logControl(link.isToOldAddress() ? "connects to an old address of" : "connects to");
    client.handshake =
        new Handshake(
            client.out.link,
            () -> client.sendRequest(request),
            client::requestArrives,
            client::timeOut);
    stack.node.output(client::beginHandshake);
    return client;
  }

  private void beginHandshake() {
    if (handshake != null) {
      handshake.begin();
      out.link.network.offerToStalls(this, /* isConnect= */ true);
    }
  }

  /** Its channel's watchers hear of it from here on, and its channel's options apply. */
  void attach(SocketState channel) {
    watchers = channel.watchers;
    options = channel.options;
    options.onChange = this::optionsChanged;
    optionsChanged();
  }

  private void optionsChanged() {
    sizeBuffers();
    review();
    watchers.changed();
  }

  private void sizeBuffers() {
    sendBuffer = bufferSize(options.get(StandardSocketOptions.SO_SNDBUF), LEAST_SEND_BUFFER);
    receiveBuffer = bufferSize(options.get(StandardSocketOptions.SO_RCVBUF), LEAST_RECEIVE_BUFFER);
  }

  private static int bufferSize(int wanted, int least) {
    return Math.max(least, Math.min(wanted, LARGEST_BUFFER));
  }

  private void sendRequest(Message request) {
    if (out.isEmpty()) {
      out.sendOnce(request, this::requestArrives, () -> {});
    }
  }

  Node remoteNode() {
    return out.link.to;
  }

  /**
   * At the other node. Nothing is accepted there while its answers are lost, nor by a listener
   * whose backlog is full.
   */
  private void requestArrives() {
    Link back = out.link.reverse();
    if (handshake == null) {
      return;
    }
    if (peer != null && !hasLostItsPeer()) {
      peer.sender.repeatOldest();
      return;
    }
    SocketStack theirs = remoteNode().stack();
    SimServerSocketChannel listener = theirs == null ? null : theirs.listenerAt(remote);
    if (back.isCut()) {
      if (listener != null && !listener.isFull()) {
        handshake.answerIsLost();
      }
    } else if (theirs == null || listener == null) {
      String why = "Connection refused" + (theirs == null ? "" : theirs.hintFor(remote.getPort()));
      Message refusal = remoteNode().logControl("refuses", stack.node, local.getPort());
      new Route(back).sendOnce(refusal, () -> refusalArrives(why), () -> {});
    } else if (!listener.isFull()) {
      TcpEndpoint server =
          new TcpEndpoint(
              theirs,
              /* local= */ remote,
              back,
              /* remote= */ local,
              State.OPEN,
              listener.state().options);
      server.peer = this;
      server.established = true;
      peer = server;
      sender.openWindow(server.receiveBuffer);
      server.sender.openWindow(receiveBuffer);
      server.sender.send(Sender.Kind.ACCEPTANCE, server.logControl("accepts"));
      listener.add(server);
    }
  }

  private void refusalArrives(String why) {
    if (state == State.CONNECTING) {
      fail(why);
    }
  }

  private void establish() {
    if (state == State.CONNECTING) {
      enter(State.OPEN);
      established = true;
      watchers.changed();
    }
  }

  private void enter(State next) {
    state = next;
    if (handshake != null) {
      handshake.end();
      handshake = null;
    }
  }

  /** Returns false while it is still connecting. */
  boolean finishConnect() throws SocketException {
    if (state == State.FAILED && !established) {
      throw new ConnectException(
          RESET.equals(untoldFailure) ? "Connection refused" : untoldFailure);
    }
    if (state == State.FAILED) {
      throw new SocketException(untoldFailure);
    }
    return state != State.CONNECTING;
  }

  /** Whether nothing more can pass either way. */
  boolean isOver() {
    return state == State.FAILED || (outputEnded && (peerEnded || inputShutDown));
  }

  /** Whether both streams have ended and arrived, after which the kernel sends no reset. */
  private boolean isFinished() {
    return outputEnded && peerEnded && sender.isIdle();
  }

  /** Whether the kernel still knows the connection. A reset ends that at once. */
  boolean holdsPort() {
    if (sender.isStopped() || (isFinished() && !endedFirst)) {
      return false;
    }
    boolean onlyWaits = isFinished() || (isClosed() && sender.isIdle());
    return !onlyWaits || stack.node.network.events.now() - waitsSince < TIME_WAIT_NANOS;
  }

  boolean isOpen() {
    return state == State.OPEN;
  }

  boolean isClosed() {
    return state == State.CLOSED;
  }

  SocketOptions options() {
    return options;
  }

  boolean isConnecting() {
    return state == State.CONNECTING;
  }

  boolean isReadable() {
    return !received.isEmpty() || peerEnded || inputShutDown || state == State.FAILED;
  }

  /** Linux wakes a writer once a third of its buffer is free. */
  boolean isWritable() {
    return 3 * sender.buffered() <= 2L * sendBuffer || outputEnded || state == State.FAILED;
  }

  /** Such a writer may be timing its acknowledgements. */
  boolean hasSmallSendBuffer() {
    return sendBuffer < WINDOW;
  }

  int available() {
    return (int) (bytesReceived - bytesRead);
  }

  int read(ByteBuffer into) throws IOException {
    if (readWasReset) {
      throw new SocketException(RESET); // The JDK repeats this one to every later read.
    }
    SocketStack.checkWritable(into);
    int count = 0;
    for (ByteBuffer first; into.hasRemaining() && (first = received.peek()) != null; ) {
      int part = Math.min(first.remaining(), into.remaining());
      into.put(first.array(), first.arrayOffset() + first.position(), part);
      if (!first.position(first.position() + part).hasRemaining()) {
        received.remove();
      }
      count += part;
    }
    if (count > 0) {
      makeRoom(count);
    }
    if (count > 0 || !into.hasRemaining() || !isReadable()) {
      return count;
    }
    String failure = untoldFailure;
    if (failure == null || peerEnded) {
      return -1;
    }
    untoldFailure = null;
    readWasReset = failure.equals(RESET);
    throw readWasReset ? new SocketException(RESET) : new IOException(failure);
  }

  /** The peer hears of the room. One that has gone answers a window that reopens with a reset. */
  private void makeRoom(int count) {
    boolean wasFull = bytesReceived - bytesRead > receiveBuffer / 2;
    bytesRead += count;
    if (peer == null || state != State.OPEN || peerEnded) {
      return;
    }
    if (!hasLostItsPeer()) {
      peer.sender.offerRoom();
    } else if (wasFull) {
      out.link.carry(this::probeArrives, () -> {});
    }
  }

  int write(ByteBuffer data) throws IOException {
    if (outputEnded) {
      untoldFailure = null; // The kernel tells it, and the JDK throws this in its place.
      throw new AsynchronousCloseException();
    }
    if (state == State.FAILED) {
      String failure = untoldFailure == null ? BROKEN_PIPE : untoldFailure;
      untoldFailure = null;
      throw new IOException(failure.equals(RESET) ? RESET + " by peer" : failure);
    }
    long room = Math.max(0, sendBuffer - sender.buffered() - bytesHeld);
    byte[] bytes = new byte[(int) Math.min(data.remaining(), room)];
    if (bytes.length > 0) {
      data.get(bytes);
      bytesHeld += bytes.length;
      stack.node.output(
          () -> {
            bytesHeld -= bytes.length;
            if (state == State.OPEN && !outputEnded) {
              send(bytes);
              review();
            }
          });
    }
    return bytes.length;
  }

  private void send(byte[] bytes) {
    encrypted |= beginsATlsHandshake(bytes);
    EventLog eventLog = stack.node.network.eventLog;
    Message message =
        encrypted
            ? eventLog.addEncrypted(
                stack.node.name(),
                "sends TLS to",
                remoteNode().name(),
                remote.getPort(),
                bytes.length)
            : eventLog.addBytes(
                stack.node.name(), "sends to", remoteNode().name(), remote.getPort(), bytes);
    Draws splits = out.link.splits;
    int splittable = encrypted ? Math.min(bytes.length, TLS_HEADER) : bytes.length;
    int drawn =
        splits.oneIn(SPLIT_ONE_IN)
            ? 1 + (int) splits.below(Math.max(1, splittable - 1))
            : bytes.length;
    int split =
        drawn < bytes.length && out.link.splitWrites.happens("has some arrive in two parts")
            ? drawn
            : bytes.length;
    sender.send(message, ByteBuffer.wrap(bytes, 0, split), 0);
    if (split < bytes.length) {
      sender.send(message, ByteBuffer.wrap(bytes, split, bytes.length - split), SPLIT_GAP_NANOS);
    }
    stack.node.network.offerToStalls(this, /* isConnect= */ false);
  }

  boolean hasBytesOnTheWire() {
    return sender.oldestWriteOnTheWire() != null;
  }

  @Override
  public Link link() {
    return out.link;
  }

  @Override
  public boolean isHeld() {
    return out.isHeld();
  }

  /** Holds what this side sends, and perhaps what its peer sends too. */
  @Override
  public Runnable hold(Draws draws) {
    List<Route> routes = peer != null && draws.oneIn(2) ? List.of(out, peer.out) : List.of(out);
    String verb = "has one connection held up " + (routes.size() == 1 ? "to" : "to and from");
    byte[] first = sender.oldestWriteOnTheWire();
    if (first == null || encrypted) {
      log(verb);
    } else {
      stack.node.network.eventLog.addBytes(
          stack.node.name(), verb, remoteNode().name(), remote.getPort(), first);
    }
    routes.forEach(Route::hold);
    return () -> routes.forEach(Route::release);
  }

  /** The record type of a handshake, and a version from SSL 3.0 to TLS 1.3. */
  private static boolean beginsATlsHandshake(byte[] bytes) {
    return bytes.length > 5 && bytes[0] == 22 && bytes[1] == 3 && bytes[2] >= 0 && bytes[2] <= 4;
  }

  /** At the other node. Whether it takes a segment; if not, it answers with a reset. */
  boolean peerAdmits(boolean bringsNewBytes) {
    if (peer == null) {
      if (bringsNewBytes) {
        fail(RESET); // Whoever hung up on this side has closed its socket.
      }
      return !bringsNewBytes;
    }
    if (peer.peer != this || hasLostItsPeer() || (peer.isClosed() && bringsNewBytes)) {
      peer.resetPeer(this);
      return false;
    }
    if (bringsNewBytes && peer.inputShutDown && peer.outputEnded) {
      peer.fail(RESET);
      peer.resetPeer(this);
      return false;
    }
    peer.probes.heard();
    if (peer.sender.isStalled()) {
      peer.sender.acknowledge(false); // Every segment carries an acknowledgement.
    }
    return true;
  }

  /** At the other node, once for each segment, and in order. */
  void deliver(Sender.Kind kind, ByteBuffer bytes) {
    if (peer == null || (peer.isClosed() && kind != Sender.Kind.END)) {
      return;
    }
    switch (kind) {
      case ACCEPTANCE -> peer.establish();
      case BYTES -> peer.receive(bytes);
      case END -> peer.receiveEnd();
    }
  }

  private void receive(ByteBuffer bytes) {
    received.add(bytes);
    bytesReceived += bytes.remaining();
    stack.node.logReceipt("gets bytes from", remoteNode(), remote.getPort());
    watchers.changed();
  }

  private void receiveEnd() {
    peerEnded = true;
    waitsSince = stack.node.network.events.now();
    watchers.changed();
  }

  /** At the other node. */
  void probeArrives() {
    if (peer != null && hasLostItsPeer()) {
      peer.resetPeer(this);
    } else {
      sender.acknowledge(false);
    }
  }

  /** How far into this side's stream the peer has room. */
  long peersWindowEnd() {
    return peer == null ? Long.MAX_VALUE : peer.bytesRead + peer.receiveBuffer;
  }

  /** Whether the other node knows nothing of this connection any more. */
  boolean hasLostItsPeer() {
    return peer != null && peer.sender.isStopped();
  }

  /** The peer has acknowledged something, or has offered room. */
  void acknowledged() {
    probes.heard();
    if (state == State.CLOSED && sender.isIdle()) {
      stack.node.orphans.remove(this);
    }
    watchers.changed();
  }

  /** See {@link Probes#review}. */
  void review() {
    probes.review();
  }

  void shutdownOutput() {
    stack.node.output(this::endOutput);
  }

  private void endOutput() {
    if (!outputEnded && state == State.OPEN) {
      endedFirst = !peerEnded;
      sender.send(Sender.Kind.END, logControl("ends its stream to"));
      review();
    }
    outputEnded = true;
    watchers.changed();
  }

  /** The peer is not told. Once the output has ended too, its bytes get a reset. */
  void shutdownInput() {
    inputShutDown = true;
    watchers.changed();
  }

  /** With input unread, the kernel sends a reset even if not asked to. */
  void close(boolean abort) {
    stack.node.output(() -> closeNow(abort));
  }

  private void closeNow(boolean abort) {
    if (!peerEnded) {
      waitsSince = stack.node.network.events.now();
    }
    if (state == State.OPEN && !isFinished() && (abort || !received.isEmpty())) {
      stopSending();
      sendReset();
    } else if (state == State.CONNECTING) {
      stopSending();
    } else {
      shutdownOutput();
    }
    forget();
    if (!sender.isIdle()) {
      stack.node.orphans.add(this);
    }
  }

  /** The power has gone, with all that had not arrived yet. */
  void vanish() {
    sender.clear();
    stopSending();
    forget();
  }

  private void forget() {
    enter(State.CLOSED);
    received.clear();
    stack.endpoints.remove(this);
    review();
  }

  private void stopSending() {
    sender.stop();
    stack.node.orphans.remove(this);
    review();
    if (peer != null) {
      peer.review();
    }
  }

  void sendReset() {
    if (peer != null) {
      sendReset(peer);
    }
  }

  private void sendReset(TcpEndpoint target) {
    out.sendOnce(logControl("sends a reset to"), () -> target.resetBy(this), target.sender::stall);
  }

  /** Answers a packet that it has no use for. If it is the peer's, that ends the connection. */
  private void resetPeer(TcpEndpoint source) {
    if (source == peer) {
      stopSending();
    }
    sendReset(source);
  }

  /** A client that has asked again has a new peer, and ignores the old one. */
  private void resetBy(TcpEndpoint source) {
    if (peer == null || peer == source) {
      fail(peerEnded ? BROKEN_PIPE : RESET);
    }
  }

  void timeOut() {
    log("gives up on");
    fail(TIMED_OUT);
  }

  private void fail(String reason) {
    if (state == State.OPEN || state == State.CONNECTING) {
      enter(State.FAILED);
      untoldFailure = reason;
    }
    if (!sender.isStopped()) {
      sender.clear();
      stopSending();
      watchers.changed();
    }
  }

  void resetBothEnds() {
    if (peer != null && state == State.OPEN) {
      log("loses its connection to");
      peer.establish();
      peer.sender.clear();
      peer.resetBy(this);
      resetBy(peer);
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
    sender.clear();
    sender.openWindow(peersWindowEnd());
    establish();
    receiveEnd();
    acknowledged();
  }

  private Message logControl(String verb) {
    return stack.node.logControl(verb, remoteNode(), remote.getPort());
  }

  void log(String verb) {
    stack.node.log(verb, remoteNode(), remote.getPort());
  }
}
