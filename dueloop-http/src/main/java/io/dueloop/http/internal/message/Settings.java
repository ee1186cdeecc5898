package io.dueloop.http.internal.message;

import io.dueloop.net.NetOptions;
import java.time.Duration;
import java.util.List;

/** The values of an {@code HttpOptions}. Nothing changes them once it holds them. */
public final class Settings implements Cloneable {
  public static final Settings DEFAULTS = new Settings();

  public NetOptions net = NetOptions.defaults();
  public int headerLimit = 32 << 10;
  public int bodyLimit = 16 << 20;
  public int messageLimit = 16 << 20;
  public int connectionsPerOrigin = 100;
  public int redirects = 10;
  public Duration headerTimeout = Duration.ofSeconds(30);
  public Duration stallTimeout = Duration.ofSeconds(60);
  public Duration idleTimeout = Duration.ofSeconds(75);
  public Duration pingTimeout = Duration.ofSeconds(30);
  public List<String> allowedOrigins = List.of();
  public boolean cancelsOnDisconnect;

  private Settings() {}

  public Settings copy() {
    try {
      return (Settings) clone();
    } catch (CloneNotSupportedException impossible) {
      throw new AssertionError(impossible);
    }
  }
}
