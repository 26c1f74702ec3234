package dev.edgewise.cli.verbs;

import static java.util.Objects.requireNonNullElseGet;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.internal.Answers;
import dev.edgewise.api.internal.client.NodeUrl;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.time.Duration;
import javax.net.SocketFactory;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Blocking HTTP to one node, from any thread. A failure is {@link Full} or an {@link
 * EdgewiseException}, with status 503 if the node gave no answer.
 */
final class NodeHttp {
  static final int MAX_CONNECTIONS = 32;

  private static final int CONNECT_TIMEOUT_MS = 10_000;
  private static final int ANSWER_TIMEOUT_MS = 60_000;
  private static final int LONGEST_RETRY_AFTER_SECONDS = 60;

  static {
    // The JDK keeps only five idle connections, and a bulk submit would keep opening the rest.
    System.setProperty("http.maxConnections", Integer.toString(MAX_CONNECTIONS));
  }

  private final NodeUrl url;
  private final String authorization;
  private final @Nullable SSLSocketFactory tls;

  private interface Body {
    void sendOn(HttpURLConnection http) throws IOException;
  }

  /** The node is full, and asks for the same request again later. */
  static final class Full extends RuntimeException {
    final Duration retryAfter;

    Full(String detail, Duration retryAfter) {
      super(detail);
      this.retryAfter = retryAfter;
    }
  }

  NodeHttp(NodeUrl url, String authorization, @Nullable SSLSocketFactory tls) {
    this.tls = tls;
    this.url = url;
    this.authorization = authorization;
  }

  <T> T call(String method, String target, byte @Nullable [] json, Class<T> answer) {
    try (InputStream body =
        open(method, target, json == null ? null : http -> send(http, json), ANSWER_TIMEOUT_MS)) {
      return Answers.read(url, body.readAllBytes(), answer);
    } catch (IOException e) {
      throw unanswered(e);
    }
  }

  /** Streams a file to the node, which may take long to sync it. */
  <T> T upload(String target, Path file, Class<T> answer) {
    try (InputStream body = open("POST", target, http -> send(http, file), 0)) {
      return Answers.read(url, body.readAllBytes(), answer);
    } catch (IOException e) {
      throw unanswered(e);
    }
  }

  /** Returns false for any refusal, since the answer to HEAD has no body to say why. */
  boolean exists(String target) {
    try {
      open("HEAD", target, null, ANSWER_TIMEOUT_MS).close();
      return true;
    } catch (EdgewiseException refusal) {
      return false;
    } catch (IOException e) {
      throw unanswered(e);
    }
  }

  /** Connects to the node's bridge, asking for its port each time, as a restart may move it. */
  BridgeSocket bridge() throws IOException {
    int port = call("GET", "/v1/node", null, NodeInfo.class).bridgePort();
    SocketFactory sockets =
        url.tls()
            ? requireNonNullElseGet(tls, SSLSocketFactory::getDefault)
            : SocketFactory.getDefault();
    return BridgeSocket.open(sockets, new InetSocketAddress(url.host(), port), authorization);
  }

  /** Opens a body that may stay silent for any length of time. */
  InputStream stream(String target) {
    try {
      return open("GET", target, null, 0);
    } catch (IOException e) {
      throw unanswered(e);
    }
  }

  private InputStream open(String method, String target, @Nullable Body body, int timeoutMs)
      throws IOException {
    HttpURLConnection http =
        (HttpURLConnection) URI.create(url + target).toURL().openConnection(Proxy.NO_PROXY);
    if (tls != null) {
      ((HttpsURLConnection) http).setSSLSocketFactory(tls);
    }
    http.setRequestMethod(method);
    http.setInstanceFollowRedirects(false);
    http.setConnectTimeout(CONNECT_TIMEOUT_MS);
    http.setReadTimeout(timeoutMs);
    http.setRequestProperty("Authorization", authorization);
    http.setRequestProperty("Accept", "*/*");
    if (body != null) {
      http.setDoOutput(true);
      body.sendOn(http);
    }
    int status = http.getResponseCode();
    if (status == 401) {
      // While it streams a request, the JDK drops the body of this answer.
      throw new EdgewiseException(status, "the node refused the token");
    }
    if (status / 100 == 2) {
      return http.getInputStream();
    }
    try (InputStream problem = http.getErrorStream()) {
      EdgewiseException refusal =
          Answers.refusal(url, status, problem == null ? new byte[0] : problem.readAllBytes());
      if (refusal.status() == 429) {
        int seconds =
            Math.min(http.getHeaderFieldInt("Retry-After", 1), LONGEST_RETRY_AFTER_SECONDS);
        throw new Full(refusal.getMessage(), Duration.ofMillis(Math.max(seconds * 1_000L, 10)));
      }
      throw refusal;
    }
  }

  private static void send(HttpURLConnection http, byte[] json) throws IOException {
    http.setRequestProperty("Content-Type", "application/json");
    try (OutputStream body = http.getOutputStream()) {
      body.write(json);
    }
  }

  private static void send(HttpURLConnection http, Path file) throws IOException {
    http.setRequestProperty("Content-Type", "application/octet-stream");
    http.setFixedLengthStreamingMode(Files.size(file));
    try (OutputStream body = http.getOutputStream()) {
      Files.copy(file, body);
    }
  }

  private EdgewiseException unanswered(IOException failure) {
    if (failure.getCause() instanceof CertificateException untrusted) {
      return new EdgewiseException(
          400,
          "cannot trust %s (%s); set EDGEWISE_CA_FILE to ca.pem from its data directory, and use a host that its certificate names"
              .formatted(url, untrusted.getMessage()));
    }
    return new EdgewiseException(
        503,
        "no answer from %s (%s); check that 'edgewise node' runs there, or set EDGEWISE_URL"
            .formatted(
                url,
                failure instanceof UnknownHostException ? "unknown host" : failure.getMessage()));
  }
}
