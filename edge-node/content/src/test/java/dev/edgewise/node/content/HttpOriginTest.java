package dev.edgewise.node.content;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.cache.store.Chunk;
import dev.edgewise.node.model.node.AllowList;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hc.client5.http.utils.DateUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class HttpOriginTest {
  private final List<Long> pauses = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private final OriginClient client = new OriginClient(new Proxies(environment));

  @AfterEach
  void close() {
    client.close();
  }

  private HttpOrigin of(MockOrigin.Resource resource) {
    return of(resource.url, resource.url);
  }

  private HttpOrigin of(String url, String... allowed) {
    return new HttpOrigin(
        new ContentSource.Url(url, null, null),
        new Redirects(
            client,
            new OriginAccess("a", AllowList.of(List.of(allowed)), List.of(), any -> false),
            ClockReading::now),
        pauses::add);
  }

  private static Chunk first(HttpOrigin origin) {
    return origin.read(0, null, () -> 0);
  }

  /** Answers one connection with these lines, and returns the head of its request. */
  private static CompletableFuture<List<String>> answer(ServerSocket server, String... lines) {
    return CompletableFuture.supplyAsync(
        () -> {
          try (Socket socket = server.accept()) {
            return answer(socket, lines);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private static List<String> answer(Socket socket, String... lines) throws IOException {
    List<String> head =
        new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
            .lines()
            .takeWhile(line -> !line.isEmpty())
            .toList();
    socket.getOutputStream().write((String.join("\r\n", lines) + "\r\n\r\n").getBytes(UTF_8));
    return head;
  }

  private static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
  }

  @ParameterizedTest
  @CsvSource({"429,5,5000", "503,5,5000", "503,0,1000", "503,120,120000", "503,soon,500"})
  void retryAfterIsWaitedFor(int status, String retryAfter, long pause) throws IOException {
    try (MockOrigin server = new MockOrigin()) {
      MockOrigin.Resource file = server.serve("/file", 10).with("Retry-After", retryAfter);
      file.outageStatus = status;
      file.outages.set(1);

      assertThat(first(of(file)).bytes()).isEqualTo(file.content);
      assertThat(pauses).containsExactly(pause);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Sun, 06 Nov 1994 08:49:44 GMT",
        "Sun Nov  6 08:49:44 1994",
        "Sunday, 06-Nov-94 08:49:44 GMT"
      })
  void retryAfterDateCountsFromTheOriginsClock(String date) throws IOException {
    try (ServerSocket server = listen()) {
      String url = "http://127.0.0.1:" + server.getLocalPort();
      var unused =
          answer(
                  server,
                  "HTTP/1.0 429 ",
                  "Date: Sun, 06 Nov 1994 08:49:37 GMT",
                  "Retry-After: " + date)
              .thenCompose(refused -> answer(server, "HTTP/1.0 200 OK"));

      assertThat(first(of(url, url)).bytes()).isEmpty();
      assertThat(pauses).containsExactly(7_000L);
    }
  }

  @ParameterizedTest
  @CsvSource({"1,100000", "50,100000", "3600,0", "99999999999999999999,0"})
  void retryAfterIsNotWaitedForWithoutEnd(String retryAfter, long leastWait) throws IOException {
    try (MockOrigin server = new MockOrigin()) {
      MockOrigin.Resource file = server.serve("/file", 10).with("Retry-After", retryAfter);
      file.status = 429;

      assertThatThrownBy(() -> first(of(file))).hasMessageContainingAll("429", "Retry-After", "2m");
      assertThat(pauses.stream().mapToLong(Long::longValue).sum()).isBetween(leastWait, 120_000L);
    }
  }

  @Test
  void throttledRevalidationWaitsAndDoesNotSettleForTheStaleCopy() throws IOException {
    try (MockOrigin server = new MockOrigin()) {
      MockOrigin.Resource file = server.serve("/file", 10).with("ETag", "\"1\"");
      ObjectVersion known = ObjectVersion.of(first(of(file)));
      file.with("ETag", "\"2\"").with("Retry-After", "5").outages.set(1);
      file.outageStatus = 429;

      assertThat(of(file).revalidate(known).etag()).isEqualTo("\"2\"");
      assertThat(pauses).containsExactly(5_000L);
    }
  }

  @Test
  void downloadGoesOnAtTheUrlWhereItBeganAndIsNeverJoinedWithAnother() throws IOException {
    try (MockOrigin server = new MockOrigin()) {
      MockOrigin.Resource one = server.serve("/one", 6 * Chunk.BYTES).with("ETag", "\"same\"");
      MockOrigin.Resource two = server.serve("/two", 6 * Chunk.BYTES).with("ETag", "\"same\"");
      MockOrigin.Resource latest = server.serve("/latest", 0).redirectTo(one.url);
      HttpOrigin origin = of(latest.url, server.base());
      ObjectVersion version = ObjectVersion.of(first(origin));
      latest.redirectTo(two.url);

      assertThat(origin.read(5, version, () -> 5).bytes())
          .isEqualTo(Arrays.copyOfRange(one.content, 5 * Chunk.BYTES, 6 * Chunk.BYTES));
      assertThatThrownBy(() -> of(latest.url, server.base()).read(5, version, () -> 5))
          .isInstanceOf(ChangedException.class);
    }
  }

  @Test
  void passwordGoesToItsOwnServerAlone() throws IOException {
    try (MockOrigin server = new MockOrigin();
        MockOrigin other = new MockOrigin()) {
      MockOrigin.Resource away = other.serve("/away", 0);
      away.status = 404;
      MockOrigin.Resource near = server.serve("/near", 0).redirectTo(away.url);
      String url = server.serve("/start", 0).redirectTo("near").url.replace("//", "//me:p%40ss@");

      assertThatThrownBy(() -> first(of(url, server.base(), other.base())))
          .hasMessageContaining("404");

      assertThat(near.requests.get(0).getRequestHeaders().getFirst("Authorization"))
          .isEqualTo("Basic bWU6cEBzcw==");
      assertThat(away.requests.get(0).getRequestHeaders()).doesNotContainKey("Authorization");
    }
  }

  @Test
  void proxyIsAskedForTheWholeUrlAndTheAllowListStillHolds() throws IOException {
    try (ServerSocket proxy = listen()) {
      environment.put("http_proxy", "me:secret@127.0.0.1:" + proxy.getLocalPort());
      CompletableFuture<List<String>> asked = answer(proxy, "HTTP/1.0 302 ", "Location: é {1}");
      CompletableFuture<List<String>> redirected =
          asked.thenCompose(head -> answer(proxy, "HTTP/1.0 302 ", "Location: //other.invalid/"));

      assertThatThrownBy(
              () -> first(of("HTTP://My_Store.invalid//a b/c?d=e|f", "http://my_store.invalid")))
          .hasMessageContaining("http://other.invalid/, which is not under any of cache.origins");

      assertThat(asked.join())
          .contains(
              "GET http://my_store.invalid//a%20b/c?d=e%7Cf HTTP/1.1",
              "Host: my_store.invalid", "Proxy-Authorization: Basic bWU6c2VjcmV0");
      assertThat(redirected.join())
          .startsWith("GET http://my_store.invalid//a%20b/%C3%A9%20%7B1%7D HTTP/1.1");
    }
  }

  @Test
  void httpsGoesThroughATunnel() throws IOException {
    try (ServerSocket proxy = listen()) {
      environment.put("HTTPS_PROXY", "http://me:secret@127.0.0.1:" + proxy.getLocalPort());
      CompletableFuture<List<String>> asked = answer(proxy, "HTTP/1.0 403 ", "Content-Length: 0");

      assertThatThrownBy(() -> first(of("https://bücher.invalid/a", "https://bücher.invalid")))
          .hasMessageContaining("403");

      assertThat(asked.join())
          .contains(
              "CONNECT xn--bcher-kva.invalid:443 HTTP/1.1",
              "Proxy-Authorization: Basic bWU6c2VjcmV0");
    }
  }

  @Test
  void socksProxyIsGivenTheHostsName() throws Exception {
    try (ServerSocket proxy = listen()) {
      environment.put("ALL_PROXY", "socks5h://127.0.0.1:" + proxy.getLocalPort());
      CompletableFuture<Chunk> read =
          CompletableFuture.supplyAsync(() -> first(of("http://a.invalid/b", "http://a.invalid")));

      try (Socket socket = proxy.accept()) {
        InputStream in = socket.getInputStream();
        in.skipNBytes(in.readNBytes(2)[1]);
        socket.getOutputStream().write(new byte[] {5, 0});
        assertThat(in.readNBytes(in.readNBytes(5)[4] + 2)).asString(UTF_8).startsWith("a.invalid");
        socket.getOutputStream().write(new byte[] {5, 0, 0, 1, 0, 0, 0, 0, 0, 0});
        assertThat(answer(socket, "HTTP/1.0 200 OK")).startsWith("GET /b HTTP/1.1");
      }
      assertThat(read.get().bytes()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "-3600,true",
    "3600,false",
    "-946080000,true",
    "946080000,false",
  })
  void lifetimeIsNeverLongerThanGrantedHoweverWrongTheTimeOfDayIs(long nodeAhead, boolean fresh)
      throws IOException {
    try (ServerSocket server = listen()) {
      String url = "http://127.0.0.1:" + server.getLocalPort();
      Instant date = Instant.now().minusSeconds(nodeAhead);
      var unused =
          answer(
              server,
              "HTTP/1.0 200 OK",
              "Date: " + DateUtils.formatStandardDate(date),
              "Expires: " + DateUtils.formatStandardDate(date.plusSeconds(600)));

      ObjectVersion.Freshness freshness = ObjectVersion.of(first(of(url, url))).freshness();

      ClockReading now = ClockReading.now();
      assertThat(freshness.holdsAt(now)).isEqualTo(fresh);
      assertThat(freshness.holdsAt(new ClockReading(now.clock(), now.millis() + 600_000)))
          .isFalse();
      assertThat(freshness.holdsAt(new ClockReading("another boot", now.millis()))).isFalse();
    }
  }

  @Test
  void readersOutOfStepEachCostAnOriginWithoutRangesOneRequest() throws IOException {
    int readers = 5;
    int chunks = 14;
    try (MockOrigin server = new MockOrigin()) {
      MockOrigin.Resource file = server.serve("/file", chunks * Chunk.BYTES).with("ETag", "\"1\"");
      file.ranges = false;
      HttpOrigin origin = of(file);
      ObjectVersion version = ObjectVersion.of(origin.read(0, null, () -> chunks));

      for (int step = 1; step < chunks; step++) {
        for (int reader = 0; reader < readers && step >= 2 * reader; reader++) {
          origin.read(step - 2 * reader, version, () -> chunks);
        }
      }
      origin.close();

      assertThat(file.answers).hasSize(readers);
    }
  }

  @Test
  void answerWithoutAValidatorEndsWithItsReaderAndIsNotResumed() throws IOException {
    try (MockOrigin server = new MockOrigin()) {
      MockOrigin.Resource file = server.serve("/file", 2 * Chunk.BYTES);
      HttpOrigin origin = of(file);
      ObjectVersion version = ObjectVersion.of(origin.read(0, null, () -> 1));

      origin.release(version);

      assertThatThrownBy(() -> origin.read(1, version, () -> 1))
          .hasMessageContaining("cannot be resumed");
      assertThat(file.answers).hasSize(1);
    }
  }
}
