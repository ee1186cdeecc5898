package io.dueloop.recipes;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.netty.Netty;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.testing.OnEachKind;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

/** What a Netty handler sees of the contexts that the loop propagates. */
@OnEachKind
class NettyContextTest {
  private final TaskThreads kind;
  private final Carrier.Mdc mdc = new Carrier.Mdc();
  private final List<String> seen = new ArrayList<>();

  NettyContextTest(TaskThreads kind) {
    this.kind = kind;
  }

  @AfterEach
  void close() {
    MDC.clear();
    mdc.close();
  }

  private void note(String where) {
    seen.add(where + ": " + mdc.seen());
  }

  private interface Script {
    void run(Channel accepted) throws Exception;
  }

  /** Binds as "binder", sends a byte as "client", and runs the script as "task" after the read. */
  private void serve(Runnable onRead, Script script) throws Exception {
    Loops.run(
        Contexts.propagating().taskThreads(kind).poller(Netty.nio()),
        () -> {
          Promise<Channel> read = new Promise<>();
          MDC.put("request", "binder");
          ChannelFuture bound =
              new ServerBootstrap()
                  .group(Netty.eventLoop(EventLoop.current()))
                  .channel(NioServerSocketChannel.class)
                  .childHandler(new Noting(onRead, read))
                  .bind(Loops.ANY_PORT);
          Netty.await(bound);
          MDC.put("request", "client");
          try (Connection client = Net.connect(bound.channel().localAddress())) {
            client.write("x");
            Channel accepted = read.await();
            MDC.put("request", "task");
            script.run(accepted);
          }
        });
  }

  private final class Noting extends ChannelDuplexHandler {
    private final Runnable onRead;
    private final Promise<Channel> read;

    Noting(Runnable onRead, Promise<Channel> read) {
      this.onRead = onRead;
      this.read = read;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
      note("active");
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      ((ByteBuf) message).release();
      note("read");
      onRead.run();
      read.complete(context.channel());
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
      note("write");
      context.write(message, promise);
    }
  }

  @Test
  void anEventFromTheSocketHasNoTasksContext() throws Exception {
    serve(() -> {}, accepted -> {});
    assertThat(seen).containsExactly("active: none", "read: none");
  }

  @Test
  void anEventFromTheSocketSeesWhatTheLoopsThreadHas() throws Exception {
    MDC.put("request", "thread");
    serve(() -> {}, accepted -> {});
    assertThat(seen).containsExactly("active: thread", "read: thread");
  }

  @Test
  void aCallIntoNettyKeepsItsCallersContext() throws Exception {
    serve(
        () -> {},
        accepted -> {
          seen.clear();
          Netty.await(accepted.writeAndFlush(Unpooled.wrappedBuffer(new byte[1])));
          Netty.await(accepted.eventLoop().submit(() -> note("submit")));
          Netty.await(accepted.eventLoop().schedule(() -> note("timer"), 1, MILLISECONDS));
          Netty.await(
              Async.toThread(
                  () -> {
                    MDC.put("request", "other thread");
                    return accepted.writeAndFlush(Unpooled.wrappedBuffer(new byte[1]));
                  }));
        });
    assertThat(seen)
        .containsExactly("write: task", "submit: task", "timer: task", "write: other thread");
  }

  @Test
  void aListenerSeesTheContextThatCompletesItsFuture() throws Exception {
    serve(
        () -> {},
        accepted -> {
          ChannelPromise promise = accepted.newPromise();
          promise.addListener(done -> note("listener"));
          mdc.in("completer", promise::setSuccess);
        });
    assertThat(seen).endsWith("listener: completer");
  }

  @Test
  void aTaskGetsTheContextThatItsHandlerSetsAroundTheSpawn() throws Exception {
    serve(() -> mdc.in("request", () -> Async.spawn(() -> note("task"))), accepted -> {});
    assertThat(seen).endsWith("read: none", "task: request");
  }
}
