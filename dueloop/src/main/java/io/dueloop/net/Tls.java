package io.dueloop.net;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.socket.GivenName;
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
 * <p>A stream that ends without TLS's {@code close_notify} may have been cut short, so reads give
 * the bytes that did arrive, and then throw an {@link javax.net.ssl.SSLException}.
 */
public final class Tls {
  private final SSLContext context;
  private final boolean client;
  private final @Nullable String peerName;
  private final Consumer<SSLParameters> changes;
  private final boolean closeNotifyRequired;

  private Tls(
      SSLContext context,
      boolean client,
      @Nullable String peerName,
      Consumer<SSLParameters> changes,
      boolean closeNotifyRequired) {
    this.context = Require.given(context, "context");
    this.client = client;
    this.peerName = peerName;
    this.changes = changes;
    this.closeNotifyRequired = closeNotifyRequired;
  }

  /**
   * A client that sends the host's name (SNI), and checks it against the server's certificate.
   *
   * <p>The name is the one that the address was made with. For an address with none, the IP address
   * is checked, whatever reverse DNS says. {@link #withPeerName} gives another.
   */
  public static Tls client(SSLContext context) {
    return new Tls(
        context,
        true,
        null,
        parameters -> parameters.setEndpointIdentificationAlgorithm("HTTPS"),
        true);
  }

  /** A server. The context's key manager picks the certificate. */
  public static Tls server(SSLContext context) {
    return new Tls(context, false, null, parameters -> {}, true);
  }

  /** The name that a client sends and checks, in place of the host that it connected to. */
  public Tls withPeerName(String name) {
    return new Tls(context, client, Require.given(name, "name"), changes, closeNotifyRequired);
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

  /**
   * Takes it for an ordinary end of the stream if the peer closes between two records without
   * sending {@code close_notify}, as the JDK's sockets do. Anybody on the path can then cut the
   * stream short, so use it only if your protocol marks the end of its data.
   */
  public Tls withCloseNotifyOptional() {
    return new Tls(context, client, peerName, changes, false);
  }

  /** Undoes {@link #withCloseNotifyOptional}. This is the default. */
  public Tls withCloseNotifyRequired() {
    return new Tls(context, client, peerName, changes, true);
  }

  /** Changes anything else, such as the versions of TLS. It is called for each connection. */
  public Tls withParameters(Consumer<SSLParameters> change) {
    return new Tls(
        context,
        client,
        peerName,
        changes.andThen(Require.given(change, "change")),
        closeNotifyRequired);
  }

  boolean isCloseNotifyRequired() {
    return closeNotifyRequired;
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
    String given = peerName != null ? peerName : client && inet != null ? GivenName.of(inet) : null;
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
