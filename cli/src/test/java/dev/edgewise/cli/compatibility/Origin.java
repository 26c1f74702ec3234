package dev.edgewise.cli.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A web server on loopback with one file. It counts downloads, and a revalidation is none. */
final class Origin implements AutoCloseable {
  /** More than one chunk of the cache, and no two alike. */
  static final String CONTENT =
      IntStream.range(0, 250_000).mapToObj(Integer::toString).collect(Collectors.joining("\n"));

  private static final String ETAG = "\"one\"";

  private final HttpServer server;
  private final AtomicInteger downloads = new AtomicInteger();

  Origin() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/file",
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().add("ETag", ETAG);
            exchange.getResponseHeaders().add("Cache-Control", "max-age=86400");
            if (ETAG.equals(exchange.getRequestHeaders().getFirst("If-None-Match"))) {
              exchange.sendResponseHeaders(304, -1);
              return;
            }
            downloads.incrementAndGet();
            byte[] body = CONTENT.getBytes(UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
          }
        });
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  int downloads() {
    return downloads.get();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
