package dev.edgewise.node.content;

import dev.edgewise.api.internal.format.WebAddress;
import io.netty.handler.codec.DateFormatter;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.jspecify.annotations.Nullable;

/** One request to one URL, whose answer's head has come. */
record OriginExchange(WebAddress url, Cancellable request, ClassicHttpResponse response)
    implements AutoCloseable {
  private static final Pattern NOT_ASCII = Pattern.compile("[\\x80-\\xff]");

  int status() {
    return response.getCode();
  }

  @Nullable String header(String name) {
    Header header = response.getFirstHeader(name);
    return header == null ? null : header.getValue();
  }

  /** Returns the items of a header that is a list, in lower case. */
  List<String> listed(String name) {
    return Stream.of(response.getHeaders(name))
        .flatMap(header -> Stream.of(header.getValue().split(",")))
        .map(item -> item.strip().toLowerCase(Locale.ROOT))
        .filter(item -> !item.isEmpty())
        .toList();
  }

  Optional<Instant> date(String name) {
    return Optional.ofNullable(header(name)).map(DateFormatter::parseHttpDate).map(Date::toInstant);
  }

  /** Returns a header's number of seconds, or nothing if it is no number. */
  static Optional<Duration> seconds(@Nullable String text) {
    return Optional.ofNullable(text)
        .filter(digits -> digits.matches("\\d+"))
        .map(digits -> Duration.ofSeconds((int) Double.parseDouble(digits)));
  }

  /** A date counts from the origin's own {@code Date}, since this node's clock may be wrong. */
  Optional<Duration> retryAfter() {
    Instant now = date("Date").orElseGet(Instant::now);
    return seconds(header("Retry-After"))
        .or(() -> date("Retry-After").map(due -> Duration.between(now, due)));
  }

  /** Servers send bytes beyond ASCII as they are, and in any encoding. */
  Optional<String> location() {
    return Optional.ofNullable(header("Location"))
        .map(NOT_ASCII::matcher)
        .map(bytes -> bytes.replaceAll(raw -> "%%%02X".formatted((int) raw.group().charAt(0))));
  }

  /** Returns the body's length, or -1 if it was not declared. */
  long length() {
    return response.getEntity() == null ? 0 : response.getEntity().getContentLength();
  }

  InputStream body() throws IOException {
    return response.getEntity() == null
        ? InputStream.nullInputStream()
        : response.getEntity().getContent();
  }

  /** Drops the connection, unless the body's end was read, which gave it back for reuse. */
  @Override
  public void close() {
    request.cancel();
  }
}
