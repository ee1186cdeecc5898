package io.dueloop.agent.internal.hook;

import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.net.ResponseCache;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import javax.net.ssl.HostnameVerifier;
import org.jspecify.annotations.Nullable;
import sun.net.www.http.KeepAliveCache;

/**
 * The caches and defaults of {@code java.net}, of which each boot has its own. A default is the
 * JVM's until the boot sets it.
 */
public final class NetworkDefaults {
  private NetworkDefaults() {}

  private static AtomicReference<@Nullable Object> slot(Class<?> type, @Nullable Object first) {
    Supplier<AtomicReference<@Nullable Object>> fresh =
        () -> new AtomicReference<@Nullable Object>(first);
    return Guest.require().own(type.getName(), fresh);
  }

  static <T> @Nullable T get(Class<T> type, @Nullable T real) {
    return Guards.inside() ? type.cast(slot(type, real).get()) : real;
  }

  static <T> void set(Class<T> type, @Nullable T value) {
    slot(type, null).set(value);
  }

  public static Object idleConnections(Object real) {
    return Guards.inside() ? Guest.require().own("idle connections", KeepAliveCache::new) : real;
  }

  /** A connection whose response is left unread is closed. */
  public static long mostToDrain(long real) {
    return Guards.inside() ? -1 : real;
  }

  public static Map<?, ?> credentials(Map<?, ?> real) {
    return Guards.inside() ? Guest.require().own("credentials", HashMap::new) : real;
  }

  public static @Nullable ProxySelector proxies(@Nullable ProxySelector real) {
    return get(ProxySelector.class, real);
  }

  public static void setProxies(@Nullable ProxySelector own) {
    set(ProxySelector.class, own);
  }

  public static @Nullable CookieHandler cookies(@Nullable CookieHandler real) {
    return get(CookieHandler.class, real);
  }

  public static void setCookies(@Nullable CookieHandler own) {
    set(CookieHandler.class, own);
  }

  public static @Nullable ResponseCache responses(@Nullable ResponseCache real) {
    return get(ResponseCache.class, real);
  }

  public static void setResponses(@Nullable ResponseCache own) {
    set(ResponseCache.class, own);
  }

  public static @Nullable Authenticator authenticator(@Nullable Authenticator real) {
    return get(Authenticator.class, real);
  }

  public static void setAuthenticator(@Nullable Authenticator own) {
    set(Authenticator.class, own);
  }

  public static @Nullable HostnameVerifier verifier(@Nullable HostnameVerifier real) {
    return get(HostnameVerifier.class, real);
  }

  public static void setVerifier(@Nullable HostnameVerifier own) {
    if (own == null) {
      throw new IllegalArgumentException("no default HostnameVerifier specified");
    }
    set(HostnameVerifier.class, own);
  }
}
