package io.dueloop.http.internal.server;

import io.dueloop.http.HttpException;
import io.dueloop.http.internal.message.Settings;
import io.dueloop.http.internal.wire.MessageReader;
import io.dueloop.http.internal.wire.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.util.AsciiString;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads requests, and refuses with an {@link HttpException} what Netty's decoder lets pass although
 * a proxy in front might read it otherwise.
 */
final class RequestReader extends MessageReader {
  private final Decoder decoder;
  private final int headerLimit;

  /** How many bytes of the present head the decoder has taken, which are whole lines. */
  private long headSize;

  private int lengthHeaders;

  RequestReader(Wire wire, Settings settings) {
    super(wire);
    decoder = new Decoder(settings);
    headerLimit = settings.headerLimit;
  }

  /** The next request's head, if the input holds all of it. It does not suspend. */
  @Nullable RequestHead pollRequest() throws IOException {
    ByteBuf input = wire.input();
    if (!isInHead() && !skipToRequest(input)) {
      return null;
    }
    int start = input.readerIndex();
    HttpRequest head = (HttpRequest) pollHead();
    refuseFolding(input, start, input.readerIndex());
    boolean atFirstLine = headSize == 0;
    headSize += input.readerIndex() - start;
    if (headSize + (head == null ? input.readableBytes() : 0) > headerLimit) {
      throw atFirstLine && input.indexOf(start, start + headerLimit, (byte) '\n') < 0
          ? lineTooLong()
          : headTooLarge();
    }
    if (head == null) {
      return null;
    }
    if (lengthHeaders > 1) {
      throw new HttpException(400, "The request has more than one Content-Length.");
    }
    return new RequestHead(head, isInBody());
  }

  /** Skips empty lines, as RFC 9112 asks. Returns whether a request has begun. */
  private boolean skipToRequest(ByteBuf input) throws HttpException {
    for (; input.isReadable(); input.skipBytes(1)) {
      byte first = input.getByte(input.readerIndex());
      if (first > ' ') {
        headSize = 0;
        lengthHeaders = 0;
        return true;
      }
      if (first != '\r' && first != '\n') {
        throw new HttpException(400, "This is no HTTP request. If it is TLS, use http://.");
      }
    }
    return false;
  }

  private static void refuseFolding(ByteBuf lines, int start, int end) throws HttpException {
    for (int at = start; at < end; at++) {
      if (lines.getByte(at) == ' ' || lines.getByte(at) == '\t') {
        throw new HttpException(400, "A header line begins with white space.");
      }
      int lineEnd = lines.indexOf(at, end, (byte) '\n');
      at = lineEnd < 0 ? end : lineEnd;
    }
  }

  private HttpException lineTooLong() {
    return new HttpException(
        414, "The request's first line has more than " + headerLimit + " bytes.");
  }

  private HttpException headTooLarge() {
    return new HttpException(
        431, "The request's first line and headers have more than " + headerLimit + " bytes.");
  }

  @Override
  protected void decode(ByteBuf input, List<Object> out) throws Exception {
    decoder.decodeSome(input, out);
  }

  /** The decoder's own message may quote the request, so the client does not get it. */
  @Override
  protected IOException malformed(Throwable cause, boolean inBody) {
    if (cause instanceof HttpException refusal) {
      return refusal;
    }
    HttpException refusal =
        inBody ? new HttpException(400, "The request's chunks are malformed.") : badHead(cause);
    refusal.initCause(cause);
    return refusal;
  }

  private HttpException badHead(Throwable cause) {
    if (cause instanceof TooLongHttpLineException) {
      return lineTooLong();
    }
    return cause instanceof TooLongFrameException
        ? headTooLarge()
        : new HttpException(400, "The request's first line or headers are malformed.");
  }

  private final class Decoder extends HttpRequestDecoder {
    Decoder(Settings settings) {
      super(config(settings));
    }

    void decodeSome(ByteBuf input, List<Object> out) throws Exception {
      decode(null, input, out);
    }

    /** Netty's own answer fills a cache in a thread local, which each connection would carry. */
    @Override
    public boolean isSharable() {
      return false;
    }

    @Override
    protected HttpMessage createMessage(String[] firstLine) throws Exception {
      String version = firstLine[2];
      if (!version.equals("HTTP/1.1") && !version.equals("HTTP/1.0")) {
        throw new HttpException(
            version.matches("HTTP/[0-9]\\.[0-9]") ? 505 : 400,
            "The request's first line must end with HTTP/1.1 or HTTP/1.0.");
      }
      return super.createMessage(firstLine);
    }

    /** For HTTP/1.0, Netty keeps the first of several lengths and drops the others. */
    @Override
    protected AsciiString splitHeaderName(byte[] line, int start, int length) {
      AsciiString name = super.splitHeaderName(line, start, length);
      if (HttpHeaderNames.CONTENT_LENGTH.contentEqualsIgnoreCase(name)) {
        lengthHeaders++;
      }
      return name;
    }

    @Override
    protected void handleTransferEncodingChunkedWithContentLength(HttpMessage message) {
      throw new IllegalArgumentException("It has both Content-Length and Transfer-Encoding.");
    }
  }
}
