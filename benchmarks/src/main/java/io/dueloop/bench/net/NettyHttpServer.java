package io.dueloop.bench.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.EventLoop;
import io.dueloop.bench.harness.ServerTrial;
import io.dueloop.netty.Netty;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.IOException;
import java.util.List;

/** The loops under one HTTP server, which is made of Netty's handlers and has one thread. */
public enum NettyHttpServer {
  DUELOOP,
  NETTY;

  private static final byte[] BODY = "Hello, world!".getBytes(UTF_8);

  /** The command that starts it on Netty's own loop, with epoll. */
  public static List<String> onNetty() {
    return NETTY.command(NettyTransport.EPOLL);
  }

  List<String> command(NettyTransport transport) {
    return ServerTrial.java(List.of(), NettyHttpServer.class, name(), transport.name());
  }

  /** Takes the names of the loop and of the transport. */
  public static void main(String[] arguments) throws Exception {
    NettyTransport transport = NettyTransport.valueOf(arguments[1]);
    transport.serve(
        valueOf(arguments[0]) == NETTY ? transport.newGroup() : dueloop(transport),
        pipeline -> pipeline.addLast(new HttpServerCodec(), new Greeter()));
    System.in.readAllBytes(); // Until the client has gone.
    System.exit(0);
  }

  private static EventLoopGroup dueloop(NettyTransport transport) {
    EventLoop loop = EventLoop.builder().poller(Netty.poller(transport.newFactory())).build();
    loop.start();
    return Netty.eventLoop(loop);
  }

  private static final class Greeter extends SimpleChannelInboundHandler<HttpObject> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
      if (part instanceof LastHttpContent) {
        FullHttpResponse response =
            new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, HttpResponseStatus.OK, Unpooled.wrappedBuffer(BODY));
        response
            .headers()
            .set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.TEXT_PLAIN)
            .setInt(HttpHeaderNames.CONTENT_LENGTH, BODY.length);
        context.write(response, context.voidPromise());
      }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
      context.flush();
    }

    /** wrk resets its connections when its time is up, and reports those that fail before. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      if (!(cause instanceof IOException)) {
        context.fireExceptionCaught(cause);
      }
      context.close();
    }
  }
}
