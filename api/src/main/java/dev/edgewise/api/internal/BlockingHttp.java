package dev.edgewise.api.internal;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.internal.NodeApi.Full;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.client.Failover;
import dev.edgewise.api.internal.client.Failures;
import dev.edgewise.api.internal.client.NodeUrl;
import dev.edgewise.api.internal.client.Trust;
import dev.edgewise.api.internal.client.Unanswered;
import dev.edgewise.api.internal.format.Streams;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.time.Duration;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * HTTP to one node through the JDK's oldest client, which loads far sooner than Vert.x or {@code
 * java.net.http}. A failure is {@link Full} or an {@link EdgewiseException}, with status 503 if the
 * node gave no answer.
 */
final class BlockingHttp {
  private static final Failures<EdgewiseException> FAILURES = EdgewiseException::new;
  private static final String JSON = "application/json";
  private static final int CONNECT_TIMEOUT_MS = 10_000;
  private static final int ANSWER_TIMEOUT_MS = 60_000;
  private static final int PROBE_TIMEOUT_MS = (int) Failover.PROBE_TIMEOUT.toMillis();
  private static final int LONGEST_RETRY_AFTER_SECONDS = 60;

  static {
    // The JDK keeps only five idle connections, and a bulk submit would keep opening the rest.
    System.setProperty("http.maxConnections", Integer.toString(NodeApi.MAX_CONNECTIONS));
  }

  private final NodeUrl url;
  private final String authorization;
  private final @Nullable SSLSocketFactory tls;
  private final @Nullable Liveness liveness;
  private volatile @Nullable NodeInfo description;

  /**
   * An answer whose body is yet to be read.
   *
   * @param length negative if it is not known
   * @param attempt the one with which a log begins
   */
  record Opened(InputStream body, long length, @Nullable String attempt) {}

  private static final class NotConnected extends IOException {
    NotConnected(IOException cause) {
      super(
          cause instanceof UnknownHostException ? "unknown host" : cause.getMessage(),
          cause.getCause());
    }
  }

  private interface Body {
    void sendOn(HttpURLConnection http) throws IOException;
  }

  /** A node that is one of several is given up when it falls silent. */
  BlockingHttp(Endpoint node, boolean oneOfSeveral) {
    this.liveness = oneOfSeveral ? new Liveness(this::probe) : null;
    this.url = node.url();
    this.authorization = node.authorization();
    this.tls = node.authority() == null ? null : Trust.sockets(node.authority());
  }

  /** Returns what the node says of itself. It is asked again only after a failure. */
  NodeInfo describe() {
    NodeInfo known = description;
    return known != null ? known : probe();
  }

  NodeInfo probe() {
    NodeInfo now = call("GET", "/v1/node", null, PROBE_TIMEOUT_MS, NodeInfo.class);
    description = now;
    return now;
  }

  <T> T call(String method, String target, byte @Nullable [] json, Class<T> answer) {
    return call(
        method,
        target,
        json == null ? null : http -> send(http, JSON, json),
        ANSWER_TIMEOUT_MS,
        answer);
  }

  /** Like {@link #call}, for an answer that may take any length of time. */
  <T> T callWithoutTimeout(String method, String target, byte[] json, Class<T> answer) {
    return call(method, target, http -> send(http, JSON, json), 0, answer);
  }

  /** Posts bytes of any type, and opens the answer, which may take any length of time. */
  InputStream exchange(String target, String contentType, byte[] body) {
    try {
      return open("POST", target, http -> send(http, contentType, body), 0).getInputStream();
    } catch (IOException e) {
      throw unanswered(e);
    }
  }

  /** Streams a file to the node, which may take long to sync it. */
  <T> T upload(String target, Path file, Class<T> answer) {
    return call("POST", target, http -> send(http, file), 0, answer);
  }

  private <T> T call(
      String method, String target, @Nullable Body request, int timeoutMs, Class<T> answer) {
    try (InputStream body = open(method, target, request, timeoutMs).getInputStream()) {
      return FAILURES.read(url, body.readAllBytes(), answer);
    } catch (IOException e) {
      throw unanswered(e);
    }
  }

  /** Returns false for any refusal, since the answer to HEAD has no body to say why. */
  boolean exists(String target) {
    try {
      open("HEAD", target, null, ANSWER_TIMEOUT_MS).getInputStream().close();
      return true;
    } catch (EdgewiseException refusal) {
      return false;
    } catch (IOException e) {
      throw unanswered(e);
    }
  }

  /** Opens a body that may stay silent for any length of time, while its node is alive. */
  Opened stream(String target) {
    try {
      HttpURLConnection http =
          open("GET", target, null, liveness == null ? 0 : Liveness.READ_TIMEOUT_MS);
      return new Opened(
          liveness == null ? http.getInputStream() : liveness.guard(http.getInputStream()),
          http.getContentLengthLong(),
          http.getHeaderField(Failover.ATTEMPT_HEADER));
    } catch (IOException e) {
      throw unanswered(e);
    }
  }

  private HttpURLConnection open(String method, String target, @Nullable Body body, int timeoutMs)
      throws IOException {
    HttpURLConnection http =
        (HttpURLConnection) URI.create(url + target).toURL().openConnection(Proxy.NO_PROXY);
    if (tls != null) {
      ((HttpsURLConnection) http).setSSLSocketFactory(tls);
    }
    http.setRequestMethod(method);
    http.setInstanceFollowRedirects(false);
    http.setConnectTimeout(
        timeoutMs == 0 ? CONNECT_TIMEOUT_MS : Math.min(timeoutMs, CONNECT_TIMEOUT_MS));
    http.setReadTimeout(timeoutMs);
    http.setRequestProperty("Authorization", authorization);
    http.setRequestProperty("Accept", "*/*");
    // A probe is not watched, since watching it would send another.
    Runnable stopWatching =
        liveness == null || timeoutMs == PROBE_TIMEOUT_MS ? () -> {} : liveness.watch(http);
    int status;
    try {
      if (body == null) {
        connect(http);
      } else {
        http.setDoOutput(true);
        body.sendOn(http);
      }
      status = http.getResponseCode();
    } finally {
      stopWatching.run();
    }
    if (status == 401) {
      // While it streams a request, the JDK drops the body of this answer.
      throw new EdgewiseException(status, "the node refused the token");
    }
    if (status / 100 == 2) {
      return http;
    }
    try (InputStream problem = http.getErrorStream()) {
      EdgewiseException refusal =
          FAILURES.refusal(url, status, problem == null ? new byte[0] : problem.readAllBytes());
      if (refusal.status() == 429) {
        int seconds =
            Math.min(http.getHeaderFieldInt("Retry-After", 1), LONGEST_RETRY_AFTER_SECONDS);
        throw new Full(refusal.getMessage(), Duration.ofMillis(Math.max(seconds * 1_000L, 10)));
      }
      throw refusal;
    }
  }

  // A step of its own: the JDK repeats a request whose answer is lost, so a later failure to
  // connect does not show that nothing has arrived.
  private static void connect(HttpURLConnection http) throws NotConnected {
    try {
      http.connect();
    } catch (IOException e) {
      throw new NotConnected(e);
    }
  }

  private static void send(HttpURLConnection http, String type, byte[] bytes) throws IOException {
    http.setRequestProperty("Content-Type", type);
    connect(http);
    try (OutputStream body = http.getOutputStream()) {
      body.write(bytes);
    }
  }

  private static void send(HttpURLConnection http, Path file) throws IOException {
    http.setRequestProperty("Content-Type", "application/octet-stream");
    http.setFixedLengthStreamingMode(Files.size(file));
    connect(http);
    try (OutputStream body = http.getOutputStream()) {
      Streams.copy(file, body);
    }
  }

  private EdgewiseException unanswered(IOException failure) {
    if (failure.getCause() instanceof CertificateException untrusted) {
      return new EdgewiseException(
          400,
          "cannot trust %s (%s); set EDGEWISE_CA_FILE to ca.pem from its data directory, and use a host that its certificate names"
              .formatted(url, untrusted.getMessage()));
    }
    description = null;
    return Unanswered.mark(
        new EdgewiseException(
            503,
            "no answer from %s (%s); check that 'edgewise node' runs there, or set EDGEWISE_URL"
                .formatted(url, failure.getMessage())),
        !(failure instanceof NotConnected));
  }
}
