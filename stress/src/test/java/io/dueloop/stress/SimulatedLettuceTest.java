package io.dueloop.stress;

import static io.dueloop.sim.Fault.Kind.HANG_UP;
import static io.dueloop.sim.Fault.Kind.PARTITION;
import static io.dueloop.sim.Fault.Kind.PAUSE;
import static io.dueloop.sim.Fault.Kind.SLOW;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.dueloop.EventLoop;
import io.dueloop.examples.cache.CacheServer;
import io.dueloop.netty.Netty;
import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.sim.SimulationFailure;
import io.dueloop.task.Async;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.EventLoopGroupProvider;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoEventLoop;
import io.netty.resolver.DefaultAddressResolverGroup;
import io.netty.util.concurrent.EventExecutorGroup;
import io.netty.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** Lettuce, unchanged, against the cache server. */
class SimulatedLettuceTest {
  private static final int PORT = 6379;
  private static final int INCREMENTS = 50;

  @BeforeAll
  static void keepTheOutputSmall() {
    System.setProperty("dueloop.sim.dir", "target/simulations");
    ((Logger) LoggerFactory.getLogger("io.lettuce")).setLevel(Level.ERROR);
  }

  /** Gives Lettuce the host's loop in the place of each of its threads. */
  private static RedisClient clientOnThisLoop() {
    IoEventLoop loop = Netty.eventLoop(EventLoop.current());
    return RedisClient.create(
        ClientResources.builder()
            .eventLoopGroupProvider(new LoopProvider(loop))
            .eventExecutorGroup(loop)
            .timer(Netty.timer(EventLoop.current()))
            .addressResolverGroup(DefaultAddressResolverGroup.INSTANCE)
            .commandLatencyRecorder(CommandLatencyRecorder.disabled())
            .build());
  }

  private static Simulation.Scenario counting(Fault.Kind... faults) {
    return sim -> {
      sim.configure(loop -> loop.poller(Netty.nio()));
      SimHost cache = sim.host("cache", host -> new CacheServer(host.address(PORT)));
      sim.client(
          "app",
          host -> {
            RedisURI uri = RedisURI.create(cache.address(PORT).getAddress().getHostAddress(), PORT);
            RedisAsyncCommands<String, String> redis =
                Async.await(clientOnThisLoop().connectAsync(StringCodec.UTF8, uri)).async();
            sim.chaos(ofMillis(200), faults);
            long count = 0;
            for (int i = 0; i < INCREMENTS; i++) {
              count = Async.await(redis.incr("count"));
            }
            assertThat(count).as("the count").isEqualTo(INCREMENTS);
          });
    };
  }

  @Test
  void fiveSeedsOfDelaysPass() {
    assertThat(Simulation.explore(5, counting(PARTITION, SLOW, PAUSE)).runs()).isEqualTo(5);
  }

  @Test
  @Tag("slow")
  void delaysNeverMakeItCountTwice() {
    assertThat(Simulation.explore(20, counting(PARTITION, SLOW, PAUSE)).runs()).isEqualTo(20);
  }

  @Test
  void hangUpThatEatsAReplyMakesItCountTwiceAndThatReplays() {
    SimulationFailure found =
        catchThrowableOfType(
            SimulationFailure.class, () -> Simulation.explore(50, counting(HANG_UP)));
    assertThat(found).hasMessageContainingAll("the count", "but was: 51L");
    assertThat(found.faults()).singleElement().asString().contains("HANG_UP");
    assertThatThrownBy(() -> Simulation.replay(found.token(), counting(HANG_UP)))
        .isInstanceOfSatisfying(
            SimulationFailure.class, again -> assertThat(again.token()).isEqualTo(found.token()));
  }

  /** The simulation closes the loop, so Lettuce's release does nothing. */
  private record LoopProvider(IoEventLoop loop) implements EventLoopGroupProvider {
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
}
