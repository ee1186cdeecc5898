package io.dueloop.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.dueloop.EventLoop;
import io.dueloop.netty.Netty;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.PrematureChannelClosureException;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeoutException;

/** Netty speaks HTTP, and tasks answer: they sleep and time out, all on one thread. */
final class HttpServer {
  private static final Duration LIMIT = ofSeconds(1);
  private static final Duration IDLE = ofMinutes(1);
  private static final int LARGEST_BODY = 64 << 10;
  private static final int MOST_PIPELINED = 128;

  private HttpServer() {}

  public static void main(String[] args) {
    String usage = "http-server PORT";
    CommandLine.require(args.length == 1, usage);
    int port = CommandLine.port(args[0], usage);
    try (EventLoop loop = EventLoop.builder().poller(Netty.nio()).build()) {
      CommandLine.run(
          loop,
          () -> {
            Channel server = listen(port);
            System.out.println(
                "Listening on 127.0.0.1:" + ((InetSocketAddress) server.localAddress()).getPort());
            try {
              Netty.await(server.closeFuture());
            } finally {
              server.close();
            }
          });
    }
  }

  static Channel listen(int port) throws Exception {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(Netty.eventLoop(EventLoop.current()))
            .channel(NioServerSocketChannel.class)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    channel
                        .pipeline()
                        .addLast(
                            new HttpServerCodec(),
                            new HttpServerKeepAliveHandler(),
                            new HttpObjectAggregator(LARGEST_BODY),
                            new Requests());
                  }
                })
            .bind("127.0.0.1", port);
    Netty.await(bound);
    return bound.channel();
  }

  private static FullHttpResponse answer(String path) {
    if (path.isEmpty()) {
      FullHttpResponse refusal = text(HttpResponseStatus.BAD_REQUEST, "That is not HTTP");
      HttpUtil.setKeepAlive(refusal, false);
      return refusal;
    }
    if (path.equals("/")) {
      return text(HttpResponseStatus.OK, "Hello");
    }
    if (!path.matches("/sleep/[0-9]{1,9}")) {
      return text(HttpResponseStatus.NOT_FOUND, "Try / or /sleep/MILLISECONDS");
    }
    int millis = Integer.parseInt(path.substring("/sleep/".length()));
    Async.sleep(ofMillis(millis));
    return text(HttpResponseStatus.OK, "Slept " + millis + " ms");
  }

  private static FullHttpResponse tooLate() {
    return text(HttpResponseStatus.GATEWAY_TIMEOUT, "No answer within " + LIMIT.toSeconds() + " s");
  }

  private static FullHttpResponse text(HttpResponseStatus status, String line) {
    FullHttpResponse response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1, status, Unpooled.copiedBuffer(line + "\n", UTF_8));
    response.headers().set(HttpHeaderNames.CONTENT_TYPE, "text/plain; charset=utf-8");
    response.headers().set(HttpHeaderNames.CONNECTION, "keep-alive"); // For HTTP/1.0.
    HttpUtil.setContentLength(response, response.content().readableBytes());
    return response;
  }

  /** Passes a connection's requests to one task, so that the answers keep their order. */
  private static final class Requests extends SimpleChannelInboundHandler<FullHttpRequest> {
    private final AsyncQueue<String> paths = new AsyncQueue<>(MOST_PIPELINED);

    @Override
    public void channelActive(ChannelHandlerContext context) {
      Task<?> task =
          Async.spawn("HTTP " + context.channel().remoteAddress(), () -> serve(context.channel()));
      context.channel().closeFuture().addListener(closed -> task.cancel());
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
      boolean valid = request.decoderResult().isSuccess();
      if (!paths.offer(valid ? new QueryStringDecoder(request.uri()).rawPath() : "")) {
        context.close();
      }
    }

    private void serve(Channel channel) throws Exception {
      try {
        while (true) {
          String path = Async.timeout(IDLE, paths::take);
          FullHttpResponse response =
              Async.timeoutOrElse(LIMIT, () -> answer(path), HttpServer::tooLate);
          Async.timeout(IDLE, () -> Netty.await(channel.writeAndFlush(response)));
        }
      } catch (IOException | TimeoutException goneOrSilent) {
        // Any client can bring this about, so it is no failure of the server.
      } finally {
        channel.close();
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable error) {
      if (!(error instanceof IOException || error instanceof PrematureChannelClosureException)) {
        context.fireExceptionCaught(error);
      }
      context.close();
    }
  }
}
