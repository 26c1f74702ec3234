package dev.edgewise.api.internal;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.NodeApi.Full;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.client.Failures;
import dev.edgewise.api.internal.client.NodeUrl;
import dev.edgewise.api.internal.client.Trust;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.time.Duration;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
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
  private static final int LONGEST_RETRY_AFTER_SECONDS = 60;

  static {
    // The JDK keeps only five idle connections, and a bulk submit would keep opening the rest.
    System.setProperty("http.maxConnections", Integer.toString(NodeApi.MAX_CONNECTIONS));
  }

  private final NodeUrl url;
  private final String authorization;
  private final @Nullable SSLSocketFactory tls;

  private interface Body {
    void sendOn(HttpURLConnection http) throws IOException;
  }

  BlockingHttp(Endpoint node) {
    this.url = node.url();
    this.authorization = node.authorization();
    this.tls = node.authority() == null ? null : sockets(node.authority());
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
  <T> T callPatiently(String method, String target, byte[] json, Class<T> answer) {
    return call(method, target, http -> send(http, JSON, json), 0, answer);
  }

  /** Posts bytes of any type, and opens the answer, which may take any length of time. */
  InputStream exchange(String target, String contentType, byte[] body) {
    try {
      return open("POST", target, http -> send(http, contentType, body), 0);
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
    try (InputStream body = open(method, target, request, timeoutMs)) {
      return FAILURES.read(url, body.readAllBytes(), answer);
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
          FAILURES.refusal(url, status, problem == null ? new byte[0] : problem.readAllBytes());
      if (refusal.status() == 429) {
        int seconds =
            Math.min(http.getHeaderFieldInt("Retry-After", 1), LONGEST_RETRY_AFTER_SECONDS);
        throw new Full(refusal.getMessage(), Duration.ofMillis(Math.max(seconds * 1_000L, 10)));
      }
      throw refusal;
    }
  }

  private static void send(HttpURLConnection http, String type, byte[] bytes) throws IOException {
    http.setRequestProperty("Content-Type", type);
    try (OutputStream body = http.getOutputStream()) {
      body.write(bytes);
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

  private static SSLSocketFactory sockets(String authority) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, Trust.of(authority).getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
