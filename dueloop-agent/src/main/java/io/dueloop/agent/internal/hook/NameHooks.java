package io.dueloop.agent.internal.hook;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.NoRouteToHostException;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/** The names and addresses of a simulation's hosts. Nothing is cached, and nothing takes time. */
public final class NameHooks {
  private static final int ECHO_PORT = 7;

  private NameHooks() {}

  public static InetAddress[] addressesOf(String name) throws UnknownHostException {
    return new InetAddress[] {Guest.require().resolve(name)};
  }

  public static String nameOf(InetAddress address) {
    String name = Guest.require().nameOf(address);
    if (name != null) {
      return name;
    }
    return address.isLoopbackAddress() ? "localhost" : address.getHostAddress();
  }

  public static InetAddress localHost() {
    return Guest.require().localHost();
  }

  /** Whether a host's code is asking about an address of the range that hosts are given. */
  public static boolean isOfHost(InetAddress address) {
    if (!Guards.inside()) {
      return false;
    }
    byte[] bytes = address.getAddress();
    return bytes[0] == 127 && bytes[1] == 77;
  }

  /** As the JDK does without the right to ping: it is enough that the echo port refuses. */
  public static boolean isReachable(
      InetAddress address, @Nullable NetworkInterface from, int hops, int timeoutMillis)
      throws IOException {
    try (Socket probe = new Socket(Proxy.NO_PROXY)) {
      probe.connect(new InetSocketAddress(address, ECHO_PORT), timeoutMillis);
      return true;
    } catch (ConnectException failed) {
      return String.valueOf(failed.getMessage()).startsWith("Connection refused");
    } catch (SocketTimeoutException | NoRouteToHostException silent) {
      return false;
    }
  }
}
