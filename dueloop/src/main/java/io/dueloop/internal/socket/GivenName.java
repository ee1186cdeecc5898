package io.dueloop.internal.socket;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;

/**
 * Finds the host name that an address was made with, which is the only one that a certificate may
 * be checked against.
 *
 * <p>Once any code calls {@code getHostName()} on an IP address, the object remembers what reverse
 * DNS said, and shows that as if it had been given. Only the JDK's {@code SSLSocket} can see the
 * difference. So we lay one over a socket that only pretends to be connected, and look which name
 * it has picked. Nothing is sent.
 */
public final class GivenName {
  private GivenName() {}

  /** The name, or the IP address in text form if none was given. */
  public static String of(InetSocketAddress address) {
    String shown = address.getHostString();
    if (address.isUnresolved()) {
      return shown;
    }
    String literal = address.getAddress().getHostAddress();
    return shown.equals(literal) || wasGiven(shown, address.getAddress()) ? shown : literal;
  }

  private static boolean wasGiven(String name, InetAddress address) {
    SSLSocket probe;
    try {
      SSLContext context = SSLContext.getInstance("TLS", "SunJSSE");
      context.init(new KeyManager[0], new TrustManager[0], null);
      probe =
          (SSLSocket) context.getSocketFactory().createSocket(new Unsent(address), null, 0, false);
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalArgumentException(
          "Cannot tell whether '"
              + name
              + "' came from reverse DNS. Give the name to check with Tls.withPeerName.",
          e);
    }
    List<SNIServerName> sent = probe.getSSLParameters().getServerNames();
    // The JDK sends only names that have a dot. The others show in the socket's description alone.
    return (sent != null && sent.stream().anyMatch(SNIHostName.class::isInstance))
        || probe.toString().contains("hostname=" + name + ",");
  }

  private static final class Unsent extends Socket {
    private final InetAddress address;

    Unsent(InetAddress address) {
      this.address = address;
    }

    @Override
    public boolean isConnected() {
      return true;
    }

    @Override
    public InetAddress getInetAddress() {
      return address;
    }

    @Override
    public InputStream getInputStream() {
      return InputStream.nullInputStream();
    }

    @Override
    public OutputStream getOutputStream() {
      return OutputStream.nullOutputStream();
    }
  }
}
