package io.dueloop.netty;

import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.EventLoopGroupProvider;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoEventLoop;
import io.netty.resolver.DefaultAddressResolverGroup;
import io.netty.util.concurrent.EventExecutorGroup;
import io.netty.util.concurrent.Future;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** A Netty client that we did not write, against the server that -Dredis names. */
@EnabledIfSystemProperty(named = "redis", matches = ".+")
class LettuceTest extends NettyFixture {
  private Process redis;
  private int port;

  LettuceTest() {
    super(Io.NIO);
  }

  /** The loop is ours to close, so Lettuce's release does nothing. */
  private record Provider(IoEventLoop loop) implements EventLoopGroupProvider {
    @Override
    @SuppressWarnings("unchecked")
    public <T extends EventLoopGroup> T allocate(Class<T> type) {
      return (T) loop;
    }

    @Override
    public int threadPoolSize() {
      return 1;
    }

    @Override
    public Future<Boolean> release(
        EventExecutorGroup group, long quiet, long limit, TimeUnit unit) {
      return loop.newSucceededFuture(true);
    }

    @Override
    public Future<Boolean> shutdown(long quiet, long limit, TimeUnit unit) {
      return loop.newSucceededFuture(true);
    }
  }

  @BeforeEach
  void startRedis() throws IOException {
    System.setProperty("io.lettuce.core.epoll", "false");
    System.setProperty("io.lettuce.core.iouring", "false");
    try (ServerSocket free = new ServerSocket(0, 1, ANY_PORT.getAddress())) {
      port = free.getLocalPort();
    }
    redis =
        new ProcessBuilder(
                System.getProperty("redis"),
                "--bind",
                "127.0.0.1",
                "--port",
                "" + port,
                "--save",
                "")
            .redirectErrorStream(true)
            .start();
    BufferedReader output = redis.inputReader();
    assertThat(output.lines().anyMatch(line -> line.contains("Ready to accept"))).isTrue();
  }

  @AfterEach
  void stopRedis() throws InterruptedException {
    redis.destroyForcibly().waitFor();
  }

  @Test
  void tasksAwaitCommandsWhoseRepliesAreReadOnTheLoop() throws Exception {
    EventLoop loop = build(builder());
    ClientResources resources =
        ClientResources.builder()
            .eventLoopGroupProvider(new Provider(Netty.eventLoop(loop)))
            .addressResolverGroup(DefaultAddressResolverGroup.INSTANCE)
            .build();
    RedisClient client = RedisClient.create(resources);
    Async.run(
        loop,
        () -> {
          StatefulRedisConnection<String, String> connection =
              Async.await(
                  client.connectAsync(StringCodec.UTF8, RedisURI.create("127.0.0.1", port)));
          RedisAsyncCommands<String, String> commands = connection.async();
          TaskGroup.run(
              group ->
                  IntStream.range(0, 100)
                      .forEach(i -> group.spawn(() -> Async.await(commands.incr("count")))));
          CompletionStage<String> reply =
              commands.get("count").thenApply(count -> count + " " + loop.inLoop());
          assertThat(Async.await(reply)).isEqualTo("100 true");
          assertThatThrownBy(
                  () -> Async.timeout(ofMillis(50), () -> Async.await(commands.blpop(0, "empty"))))
              .isInstanceOf(TimeoutException.class);
          Async.await(client.shutdownAsync());
          Netty.await(resources.shutdown(0, 1, SECONDS));
        });
  }
}
