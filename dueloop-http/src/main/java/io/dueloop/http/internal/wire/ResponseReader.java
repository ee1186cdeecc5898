package io.dueloop.http.internal.wire;

import io.dueloop.http.internal.message.Settings;
import io.dueloop.internal.util.Log;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.AsciiString;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;

/** Reads the responses on a client's connection. */
public final class ResponseReader extends MessageReader {
  private final Decoder decoder;
  private long length;
  private boolean endsWithStream;

  public ResponseReader(Wire wire, Settings settings) {
    super(wire);
    decoder = new Decoder(settings);
  }

  /**
   * Suspends, with no time limit, for the next response's headers, which may be those of a 1xx.
   *
   * @param toHead whether the request was a HEAD, whose response describes a body and has none
   */
  public HttpResponse readResponse(boolean toHead) throws IOException {
    decoder.toHead = toHead;
    HttpResponse head = (HttpResponse) readHead();
    if (head == null) {
      throw new EOFException(
          wire.connection.remoteAddress() + " closed the connection without a response.");
    }
    boolean chunked = isInBody() && head.headers().contains("Transfer-Encoding");
    if (chunked) {
      String codings = String.join(",", head.headers().getAll("Transfer-Encoding"));
      if (!codings.equalsIgnoreCase("chunked")) {
        throw refusal("Its Transfer-Encoding is " + Log.quote(codings) + ", and not chunked.");
      }
    }
    length = !isInBody() ? 0 : chunked ? -1 : HttpUtil.getContentLength(head, -1L);
    endsWithStream = !chunked && length < 0;
    return head;
  }

  /** The length of the last response's body, or -1 if it is not declared. */
  public long length() {
    return length;
  }

  @Override
  public boolean bodyEndsWithStream() {
    return endsWithStream;
  }

  @Override
  protected void decode(ByteBuf input, List<Object> out) throws Exception {
    decoder.decode(input, out);
  }

  @Override
  protected IOException malformed(Throwable cause, boolean inBody) {
    return refusal(
        cause instanceof TooLongFrameException
            ? "Its headers, or a line of its framing, are above HttpOptions.withHeaderLimit."
            : Log.quote(String.valueOf(cause.getMessage())));
  }

  private IOException refusal(String why) {
    return new ProtocolException(
        "The response from " + wire.connection.remoteAddress() + " is malformed. " + why);
  }

  private static final class Decoder extends HttpResponseDecoder {
    boolean toHead;

    Decoder(Settings settings) {
      super(config(settings));
    }

    @SuppressWarnings("NullAway") // The decoder does not use its context.
    void decode(ByteBuf input, List<Object> out) throws Exception {
      decode(null, input, out);
    }

    /** Netty takes any protocol's name, and any integer for a status. */
    @Override
    protected HttpMessage createMessage(String[] line) {
      if (!line[0].startsWith("HTTP/1.") || line[1].length() != 3 || line[1].charAt(0) < '1') {
        throw new IllegalArgumentException("It does not begin with HTTP/1.x and a status.");
      }
      return super.createMessage(line);
    }

    /** Netty would take "Content-Length x: 5" for a length, since it ends a name at a space. */
    @Override
    protected AsciiString splitHeaderName(byte[] line, int start, int length) {
      for (int at = start + length; line[at] != ':'; at++) {
        if (line[at] != ' ' && line[at] != '\t') {
          throw new IllegalArgumentException("A header's name has a space in it.");
        }
      }
      return super.splitHeaderName(line, start, length);
    }

    @Override
    protected boolean isContentAlwaysEmpty(HttpMessage message) {
      int status = ((HttpResponse) message).status().code();
      return toHead || status < 200 || status == 204 || status == 304;
    }
  }
}
