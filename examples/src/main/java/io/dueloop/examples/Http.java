package io.dueloop.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;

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
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpRequest;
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

/**
 * What the HTTP examples share. Netty speaks the protocol, and each connection has one task, which
 * answers its requests in order. That task is cancelled when the client leaves.
 */
public final class Http {
  private static final Duration IDLE = ofMinutes(1);
  private static final int LARGEST_BODY = 64 << 10;
  private static final int MOST_PIPELINED = 128;

  /** Answers one request with {@link #send}, and may suspend. The request has no body. */
  public interface Handler {
    void answer(HttpRequest request, Channel client) throws Exception;
  }

  private Http() {}

  public static Channel listen(int port, Handler handler) throws Exception {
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
                            new Requests(handler));
                  }
                })
            .bind("127.0.0.1", port);
    Netty.await(bound);
    return bound.channel();
  }

  public static void announce(Channel server) {
    System.out.println(
        "Listening on 127.0.0.1:" + ((InetSocketAddress) server.localAddress()).getPort());
  }

  public static String path(HttpRequest request) {
    return new QueryStringDecoder(request.uri()).rawPath();
  }

  public static FullHttpResponse text(HttpResponseStatus status, String line) {
    FullHttpResponse response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1, status, Unpooled.copiedBuffer(line + "\n", UTF_8));
    response.headers().set(HttpHeaderNames.CONTENT_TYPE, "text/plain; charset=utf-8");
    response.headers().set(HttpHeaderNames.CONNECTION, "keep-alive"); // For HTTP/1.0.
    HttpUtil.setContentLength(response, response.content().readableBytes());
    return response;
  }

  /** Suspends until the kernel has the response, or this part of it: that is the back-pressure. */
  public static void send(Channel client, HttpObject part) throws IOException {
    ChannelFuture written = client.writeAndFlush(part);
    try {
      Async.timeout(IDLE, () -> Netty.await(written));
    } catch (RuntimeException bug) {
      throw bug;
    } catch (Exception goneOrSilent) {
      throw new IOException("The client has left, or does not read", goneOrSilent);
    }
  }

  private static final class Requests extends SimpleChannelInboundHandler<FullHttpRequest> {
    private final AsyncQueue<HttpRequest> requests = new AsyncQueue<>(MOST_PIPELINED);
    private final Handler handler;

    Requests(Handler handler) {
      this.handler = handler;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
      Task<?> task =
          Async.spawn("HTTP " + context.channel().remoteAddress(), () -> serve(context.channel()));
      context.channel().closeFuture().addListener(closed -> task.cancel());
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
      // Netty releases the body when this returns, so the task gets the head alone.
      HttpRequest head =
          new DefaultHttpRequest(
              request.protocolVersion(), request.method(), request.uri(), request.headers());
      head.setDecoderResult(request.decoderResult());
      if (!requests.offer(head)) {
        context.close();
      }
    }

    private void serve(Channel client) throws Exception {
      try {
        HttpRequest request = Async.timeout(IDLE, requests::take);
        while (request.decoderResult().isSuccess()) {
          handler.answer(request, client);
          request = Async.timeout(IDLE, requests::take);
        }
        FullHttpResponse refusal = text(HttpResponseStatus.BAD_REQUEST, "That is not HTTP");
        HttpUtil.setKeepAlive(refusal, false);
        send(client, refusal);
      } catch (IOException | TimeoutException goneOrSilent) {
        // Any client can bring this about, so it is no failure of the server.
      } finally {
        client.close();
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
