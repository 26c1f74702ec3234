package dev.edgewise.node.content;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.edgewise.api.internal.format.Digests;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A real HTTP server on loopback that counts what it is asked. */
final class MockOrigin implements AutoCloseable {
  /** One path, which a test may change at any time. */
  final class Resource {
    final String url;
    final Map<String, String> headers = new ConcurrentHashMap<>();
    final List<Integer> answers = new CopyOnWriteArrayList<>();
    final AtomicLong bytesSent = new AtomicLong();
    final AtomicInteger breakOffs = new AtomicInteger();
    final AtomicInteger outages = new AtomicInteger();
    final List<HttpExchange> requests = new CopyOnWriteArrayList<>();
    volatile byte[] content;

    /** If it is set, a request with another {@code Authorization} gets 401. */
    volatile String authorization;

    volatile byte[] errorBody = new byte[0];
    volatile int outageStatus = 503;
    volatile int status = 200;
    volatile boolean ranges = true;
    volatile boolean declaresLength = true;

    private Resource(String path, byte[] content) {
      this.url = base() + path;
      this.content = content;
    }

    Resource with(String header, String value) {
      headers.put(header, value);
      return this;
    }

    Resource redirectTo(String location) {
      status = 302;
      return with("Location", location);
    }

    String sha256() {
      return MockOrigin.sha256(content);
    }

    /** Returns the {@code Authorization} of each request so far, or "none". */
    List<String> authorizations() {
      return requests.stream()
          .map(
              request ->
                  request.getRequestHeaders().getOrDefault("Authorization", List.of("none")).get(0))
          .toList();
    }

    private void answer(HttpExchange exchange) throws IOException {
      try (exchange) {
        headers.forEach(exchange.getResponseHeaders()::set);
        requests.add(exchange);
        byte[] body = content;
        String asked = exchange.getRequestHeaders().getFirst("Range");
        int code =
            status != 200
                ? status
                : isUnchanged(exchange) ? 304 : ranges && asked != null ? 206 : 200;
        if (authorization != null
            && !authorization.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
          code = 401;
        } else if (outages.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
          code = outageStatus;
        } else if (code == 206
            && Integer.parseInt(asked.replaceAll("bytes=|-.*", "")) >= body.length) {
          code = 416;
        }
        answers.add(code);
        if (code >= 300) {
          exchange.sendResponseHeaders(code, errorBody.length == 0 ? -1 : errorBody.length);
          if (errorBody.length > 0) {
            exchange.getResponseBody().write(errorBody);
          }
          return;
        }
        int from = 0;
        int to = body.length;
        if (code == 206) {
          String[] ends = asked.substring("bytes=".length()).split("-", -1);
          from = Integer.parseInt(ends[0]);
          to = Math.min(to, Integer.parseInt(ends[1]) + 1);
          exchange
              .getResponseHeaders()
              .set("Content-Range", "bytes %d-%d/%d".formatted(from, to - 1, body.length));
        }
        int length =
            breakOffs.getAndUpdate(left -> Math.max(0, left - 1)) > 0 ? (to - from) / 2 : to - from;
        bytesSent.addAndGet(length);
        exchange.sendResponseHeaders(code, !declaresLength ? 0 : to == from ? -1 : to - from);
        exchange.getResponseBody().write(body, from, length);
        exchange.getResponseBody().close();
      }
    }

    private boolean isUnchanged(HttpExchange exchange) {
      boolean tagged = headers.containsKey("ETag");
      String condition =
          exchange.getRequestHeaders().getFirst(tagged ? "If-None-Match" : "If-Modified-Since");
      String current = headers.get(tagged ? "ETag" : "Last-Modified");
      return condition != null
          && current != null
          && (tagged ? condition.equals(current) : !date(current).isAfter(date(condition)));
    }
  }

  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Random random = new Random(1);

  MockOrigin() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.start();
  }

  String base() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  Resource serve(String path, int size) {
    Resource resource = new Resource(path, bytes(size));
    server.createContext(path, resource::answer);
    return resource;
  }

  byte[] bytes(int size) {
    byte[] content = new byte[size];
    random.nextBytes(content);
    return content;
  }

  private static Instant date(String header) {
    return DateTimeFormatter.RFC_1123_DATE_TIME.parse(header, Instant::from);
  }

  static String sha256(byte[] content) {
    MessageDigest digest = Digests.start();
    digest.update(content);
    return Digests.finish(digest);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdown();
  }
}
