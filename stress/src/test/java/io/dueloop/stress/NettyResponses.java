package io.dueloop.stress;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;

/** What the tests' Netty servers answer. */
final class NettyResponses {
  private NettyResponses() {}

  static FullHttpResponse ok(String line) {
    FullHttpResponse response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1, HttpResponseStatus.OK, Unpooled.copiedBuffer(line + "\n", UTF_8));
    HttpUtil.setContentLength(response, response.content().readableBytes());
    return response;
  }
}
