package dev.edgewise.node.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.WebAddress;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hc.client5.http.ContextBuilder;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.DefaultHttpRequestRetryStrategy;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.DefaultHostnameVerifier;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.net.URIAuthority;
import org.apache.hc.core5.ssl.SSLContexts;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;

/**
 * Sends single GETs to origins, with Apache HttpClient. Redirects are left to the caller, which has
 * the allow-list, and bodies are never decoded. For any thread, and it blocks.
 */
final class OriginClient implements AutoCloseable {
  private static final Timeout CONNECT = Timeout.ofSeconds(10);
  private static final Timeout SILENCE = Timeout.ofSeconds(30);

  /** More than the transfer threads can hold, so that none waits for a connection. */
  private static final int MAX_CONNECTIONS = 1_024;

  private static final Http1Config HEAD_LIMITS =
      Http1Config.custom().setMaxLineLength(100 << 10).setMaxHeaderCount(256).build();

  private final Proxies proxies;

  /** Each is made at its first use, since loading the trusted certificates is slow. */
  private final Map<Optional<Proxies.Proxy>, CloseableHttpClient> byProxy =
      new ConcurrentHashMap<>();

  OriginClient(Proxies proxies) {
    this.proxies = proxies;
  }

  /**
   * The exchange keeps {@code url} as it is given, though the signed request may escape it
   * differently.
   */
  OriginExchange get(WebAddress url, OriginRequest signed, Map<String, String> headers)
      throws IOException {
    Optional<Proxies.Proxy> proxy = proxies.of(url);
    if (!signed.credentials().isEmpty()
        && url.scheme().equals("http")
        && proxy.filter(each -> !each.isSocks()).isPresent()) {
      throw new EdgewiseException(
          502,
          "the node's proxy would see the credentials for %s; use https, or add %s to no_proxy"
              .formatted(url, url.host()));
    }
    HttpGet request = new HttpGet("/");
    request.setScheme(url.scheme());
    request.setAuthority(new URIAuthority(bare(url.host()), url.hasUsualPort() ? -1 : url.port()));
    request.setPath(signed.url().target());
    request.setHeader("Accept", "*/*");
    request.setHeader("Accept-Encoding", "identity");
    headers.forEach(request::setHeader);
    signed.credentials().forEach(request::setHeader);
    if (url.userInfo() != null) {
      String pair = String.join(":", userAndPassword(url.userInfo()));
      request.setHeader(
          "Authorization", "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)));
    }
    return new OriginExchange(
        url,
        request,
        byProxy
            .computeIfAbsent(proxy, OriginClient::newClient)
            .executeOpen(
                new HttpHost(url.scheme(), bare(url.host()), url.port()),
                request,
                proxyAuthentication(proxy)));
  }

  private static HttpContext proxyAuthentication(Optional<Proxies.Proxy> proxy) {
    ContextBuilder context = ContextBuilder.create();
    String userInfo = proxy.map(Proxies.Proxy::userInfo).orElse(null);
    if (userInfo != null) {
      List<String> pair = userAndPassword(userInfo);
      context.preemptiveBasicAuth(
          hostOf(proxy.get()),
          new UsernamePasswordCredentials(pair.get(0), pair.get(1).toCharArray()));
    }
    return context.build();
  }

  private static CloseableHttpClient newClient(Optional<Proxies.Proxy> proxy) {
    PoolingHttpClientConnectionManagerBuilder connections =
        PoolingHttpClientConnectionManagerBuilder.create()
            .setMaxConnTotal(MAX_CONNECTIONS)
            .setMaxConnPerRoute(MAX_CONNECTIONS)
            .setConnectionFactory(
                ManagedHttpClientConnectionFactory.builder().http1Config(HEAD_LIMITS).build())
            .setDefaultConnectionConfig(
                ConnectionConfig.custom()
                    .setConnectTimeout(CONNECT)
                    .setSocketTimeout(SILENCE)
                    .setValidateAfterInactivity(TimeValue.ZERO_MILLISECONDS)
                    .build())
            // The library checks the certificate's names, as the JDK refuses an underscore in one.
            .setTlsSocketStrategy(
                new DefaultClientTlsStrategy(
                    SSLContexts.createSystemDefault(),
                    HostnameVerificationPolicy.CLIENT,
                    new DefaultHostnameVerifier()));
    HttpClientBuilder client =
        HttpClients.custom()
            .setUserAgent("Edgewise")
            .setDefaultRequestConfig(
                RequestConfig.custom().setProtocolUpgradeEnabled(false).build())
            .setRetryStrategy(new OnceIfDisconnected())
            .evictIdleConnections(SILENCE)
            .disableRedirectHandling()
            .disableContentCompression()
            .disableCookieManagement();
    SocketConfig.Builder sockets = SocketConfig.custom().setSoTimeout(SILENCE);
    if (proxy.isEmpty()) {
      client.setProxySelector(ProxySelector.getDefault());
    } else if (proxy.get().isSocks()) {
      sockets.setSocksProxyAddress(
          InetSocketAddress.createUnresolved(bare(proxy.get().host()), proxy.get().port()));
      if (proxy.get().scheme().equals("socks5h")) {
        connections.setDnsResolver(new ResolvedByProxy());
      }
    } else {
      client.setProxy(hostOf(proxy.get()));
    }
    return client
        .setConnectionManager(connections.setDefaultSocketConfig(sockets.build()).build())
        .build();
  }

  private static HttpHost hostOf(Proxies.Proxy proxy) {
    return new HttpHost(proxy.scheme(), bare(proxy.host()), proxy.port());
  }

  private static String bare(String host) {
    return host.replaceAll("[\\[\\]]", "");
  }

  private static List<String> userAndPassword(String userInfo) {
    String[] parts = userInfo.split(":", 2);
    return List.of(
        WebAddress.decode(parts[0]), parts.length == 1 ? "" : WebAddress.decode(parts[1]));
  }

  @Override
  public void close() {
    byProxy.values().forEach(client -> client.close(CloseMode.IMMEDIATE));
  }

  /** A server may close a kept connection just as it is used again. */
  private static final class OnceIfDisconnected extends DefaultHttpRequestRetryStrategy {
    OnceIfDisconnected() {
      super(1, TimeValue.ofMilliseconds(1));
    }

    @Override
    public boolean retryRequest(HttpResponse response, int tries, HttpContext context) {
      return false;
    }
  }

  private static final class ResolvedByProxy extends SystemDefaultDnsResolver {
    @Override
    public List<InetSocketAddress> resolve(String host, int port) {
      return List.of(InetSocketAddress.createUnresolved(host, port));
    }
  }
}
