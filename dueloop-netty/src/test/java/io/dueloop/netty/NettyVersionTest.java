package io.dueloop.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.dueloop.EventLoop;
import io.dueloop.task.Async;
import io.netty.channel.Channel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the module against real releases of Netty, which the build copies. */
class NettyVersionTest {
  @ParameterizedTest
  @ValueSource(strings = {"4.1.118", "4.2.6"})
  void anOlderNettyIsRefusedWithBothVersions(String version) {
    assertThatIllegalStateException()
        .isThrownBy(() -> run(AsksForAPoller.class, version, true))
        .withMessageContainingAll("4.2.7 or later", version);
  }

  @Test
  void withoutVersionFilesTheOldestSupportedWorksAndAnOlderIsStillRefused() throws Exception {
    assertThat(run(ClosesAChannel.class, "4.2.7", false)).isEqualTo("open, then closed");
    assertThatIllegalStateException()
        .isThrownBy(() -> run(AsksForAPoller.class, "4.2.6", false))
        .withMessageContainingAll("4.2.7 or later", "an older one");
  }

  public static final class AsksForAPoller implements Callable<Object> {
    @Override
    public Object call() {
      return Netty.nio();
    }
  }

  public static final class ClosesAChannel implements Callable<Object> {
    @Override
    @SuppressWarnings("deprecation") // It is what a bootstrap calls.
    public Object call() throws Exception {
      Channel channel = new NioServerSocketChannel();
      String before;
      try (EventLoop loop = EventLoop.builder().poller(Netty.nio()).build()) {
        Async.run(loop, () -> Netty.await(Netty.eventLoop(loop).register(channel)));
        before = channel.isOpen() ? "open" : "closed";
      }
      return before + ", then " + (channel.closeFuture().isDone() ? "closed" : "open");
    }
  }

  private static Object run(Class<?> program, String version, boolean versionFiles)
      throws Exception {
    List<URL> path = new ArrayList<>();
    for (Class<?> ours : List.of(EventLoop.class, Netty.class, program)) {
      path.add(ours.getProtectionDomain().getCodeSource().getLocation());
    }
    for (String part : List.of("common", "buffer", "transport")) {
      Path jar = Path.of("target/older-netty/netty-" + part + "-" + version + ".Final.jar");
      assertThat(jar).exists();
      path.add(jar.toUri().toURL());
    }
    // It stays open, since threads of the loaded classes may load more after the test.
    ClassLoader isolated =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
          @Override
          public Enumeration<URL> findResources(String name) throws IOException {
            return versionFiles ? super.findResources(name) : Collections.emptyEnumeration();
          }
        };
    return ((Callable<?>) isolated.loadClass(program.getName()).getConstructor().newInstance())
        .call();
  }
}
