package io.dueloop.http.internal.client;

import io.dueloop.http.internal.message.Target;
import io.dueloop.internal.util.Log;
import java.net.IDN;
import java.net.URI;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A scheme, a host in lower case and a port: what a connection serves, and credentials are for. */
record Origin(boolean secure, String host, int port) {
  /** The names that {@link URI} finds no host in, such as those with an underscore. */
  private static final Pattern OTHER_NAME = Pattern.compile("([^:@%\\[\\]]+)(?::([0-9]{1,5}))?");

  /**
   * The origin of a URL.
   *
   * @throws IllegalArgumentException if a client cannot connect to it
   */
  static Origin of(Target target) {
    URI uri = target.uri();
    boolean secure =
        switch (String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT)) {
          case "http", "ws" -> false;
          case "https", "wss" -> true;
          default ->
              throw new IllegalArgumentException(
                  "The URL of "
                      + target.rawPath
                      + " does not begin with http:// or https://. Give a whole URL; a proxy sets one with Request.withUrl.");
        };
    String authority = uri.getRawAuthority() == null ? "" : uri.getRawAuthority();
    if (authority.indexOf('@') >= 0) {
      throw new IllegalArgumentException(
          "The URL has a user name before its host. Send credentials in the Authorization header.");
    }
    String host = uri.getHost();
    int port = uri.getPort();
    if (host == null) {
      Matcher name = OTHER_NAME.matcher(authority);
      if (name.matches()) {
        host = IDN.toASCII(name.group(1));
        port = name.group(2) == null ? -1 : Integer.parseInt(name.group(2));
      }
    }
    if (host == null || port == 0 || port > 0xffff) {
      throw new IllegalArgumentException(
          Log.quote(authority)
              + " is no host and port. Write them as in http://example.com:8080/.");
    }
    return new Origin(secure, host.toLowerCase(Locale.ROOT), port < 0 ? usualPort(secure) : port);
  }

  private static int usualPort(boolean secure) {
    return secure ? 443 : 80;
  }

  /** The value of the {@code Host} header. */
  String authority() {
    return port == usualPort(secure) ? host : host + ":" + port;
  }

  /** The host without the brackets of an IPv6 address. */
  String name() {
    return host.startsWith("[") ? host.substring(1, host.length() - 1) : host;
  }

  @Override
  public String toString() {
    return (secure ? "https://" : "http://") + authority();
  }
}
