package io.dueloop.netty;

import io.netty.channel.IoHandle;
import io.netty.util.Version;
import io.netty.util.concurrent.Ticker;
import java.util.List;

/**
 * Refuses a Netty that is too old. It looks for what the module needs and not for a number, since a
 * shaded jar may have lost Netty's version files. It must link against Netty 4.1, as {@link Netty}
 * must.
 */
final class NettyVersion {
  private static final boolean SUFFICES = suffices();

  private NettyVersion() {}

  static void check() {
    if (!SUFFICES) {
      throw new IllegalStateException(
          "dueloop-netty needs Netty 4.2.7 or later, but the class path has "
              + found()
              + ". Import netty-bom 4.2.7.Final or later; with Spring Boot, set the property netty.version.");
    }
  }

  /** {@code registered} came with 4.2.7. Without it, the poller never hears of a channel. */
  @SuppressWarnings("ReturnValueIgnored") // Only whether they exist matters.
  private static boolean suffices() {
    try {
      IoHandle.class.getMethod("registered");
      Ticker.class.getMethod("nanoTime"); // In netty-common, which may be of another release.
      return true;
    } catch (NoSuchMethodException | NoClassDefFoundError older) {
      return false;
    }
  }

  private static String found() {
    List<String> versions =
        Version.identify(Version.class.getClassLoader()).values().stream()
            .map(Version::artifactVersion)
            .distinct()
            .sorted()
            .toList();
    return versions.isEmpty() ? "an older one" : String.join(" and ", versions);
  }
}
