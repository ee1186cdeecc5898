package io.dueloop.net;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.util.Require;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/**
 * One side's TLS settings, for {@link NetOptions#withTls} and {@code startTls}. It is immutable, so
 * any thread may use it. Keys and trust come from the {@link SSLContext}.
 *
 * <p>A peer that closes between records without {@code close_notify} gives an ordinary end of
 * stream, as with the JDK's sockets, so a protocol that must notice truncation has to mark its own
 * end.
 */
public final class Tls {
  private final SSLContext context;
  private final boolean client;
  private final @Nullable String peerName;
  private final Consumer<SSLParameters> changes;

  private Tls(
      SSLContext context,
      boolean client,
      @Nullable String peerName,
      Consumer<SSLParameters> changes) {
    this.context = Require.given(context, "context");
    this.client = client;
    this.peerName = peerName;
    this.changes = changes;
  }

  /** A client that sends the host's name (SNI), and checks it against the server's certificate. */
  public static Tls client(SSLContext context) {
    return new Tls(
        context, true, null, parameters -> parameters.setEndpointIdentificationAlgorithm("HTTPS"));
  }

  /** A server. The context's key manager picks the certificate. */
  public static Tls server(SSLContext context) {
    return new Tls(context, false, null, parameters -> {});
  }

  /** The name that a client sends and checks, in place of the host that it connected to. */
  public Tls withPeerName(String name) {
    return new Tls(context, client, Require.given(name, "name"), changes);
  }

  /** The protocols to offer or accept through ALPN, the preferred one first. */
  public Tls withApplicationProtocols(String... protocols) {
    String[] copy = List.of(protocols).toArray(String[]::new);
    return withParameters(parameters -> parameters.setApplicationProtocols(copy));
  }

  /** Makes a server refuse clients that have no certificate that it trusts. */
  public Tls withClientCertificateRequired() {
    return withParameters(parameters -> parameters.setNeedClientAuth(true));
  }

  /** Changes anything else, such as the versions of TLS. It is called for each connection. */
  public Tls withParameters(Consumer<SSLParameters> change) {
    return new Tls(context, client, peerName, changes.andThen(Require.given(change, "change")));
  }

  void checkSide(boolean forClient) {
    if (client != forClient) {
      throw new IllegalArgumentException(
          "These TLS settings are for the other side. Use Tls."
              + (forClient ? "client" : "server")
              + "(context).");
    }
  }

  /** {@code peer} is the address as the user gave it, with the name if there was one. */
  SSLEngine newEngine(SocketAddress peer) {
    InetSocketAddress inet = peer instanceof InetSocketAddress address ? address : null;
    String given = peerName != null ? peerName : inet != null ? inet.getHostString() : null;
    String name =
        given != null && given.endsWith(".") ? given.substring(0, given.length() - 1) : given;
    if (client && name == null) {
      throw new IllegalArgumentException(
          "There is no host name to check for " + peer + ". Give one with Tls.withPeerName.");
    }
    SSLEngine engine =
        client
            ? context.createSSLEngine(name, inet == null ? -1 : inet.getPort())
            : context.createSSLEngine();
    engine.setUseClientMode(client);
    SSLParameters parameters = engine.getSSLParameters();
    // The JDK sends only names that have a dot. An IP address must not be sent.
    if (client && requireNonNull(name).matches("[A-Za-z]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?")) {
      parameters.setServerNames(List.of(new SNIHostName(name)));
    }
    changes.accept(parameters);
    engine.setSSLParameters(parameters);
    return engine;
  }
}
