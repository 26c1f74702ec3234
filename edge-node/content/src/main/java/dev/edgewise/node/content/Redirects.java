package dev.edgewise.node.content;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.WebAddress;
import java.io.IOException;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Follows a URL's redirects, within the allow-list, to its content. It blocks. */
record Redirects(OriginClient client, OriginAccess access, Supplier<ClockReading> clock) {
  private static final int MAX_REDIRECTS = 5;
  private static final Set<Integer> PERMANENT = Set.of(301, 308);
  private static final Set<Integer> TEMPORARY = Set.of(302, 303, 307);

  /**
   * A temporary failure, such as a 503 or a broken connection, is an {@link IOException}. A lasting
   * one is an {@link EdgewiseException}.
   *
   * @param start the source's URL, or one that it has led to
   * @param headersFor gives the range or the conditions for each URL on the way
   */
  OriginAnswer follow(
      ContentSource.Url source,
      WebAddress start,
      Function<WebAddress, Map<String, String>> headersFor)
      throws IOException {
    ClockReading askedAt = clock.get();
    boolean mayMove = false;
    WebAddress url = start;
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      Map<String, String> headers = headersFor.apply(url);
      // Chosen anew for each URL, so that no redirect carries one along.
      Credential credential = access.credentialFor(source, url).orElse(null);
      OriginExchange exchange = get(url, credential, headers);
      try {
        int status = exchange.status();
        boolean ranged = headers.containsKey("Range");
        if (status == 200
            || status == 203
            || (!headers.isEmpty() && status == (ranged ? 206 : 304))) {
          return new OriginAnswer(source, exchange, new CachingRules(exchange, mayMove, askedAt));
        }
        if (status == 416 && ranged) {
          throw new ChangedException(url + " shrank while it was read");
        }
        url = next(exchange, credential);
        mayMove |=
            TEMPORARY.contains(status)
                || exchange.header("Cache-Control") != null
                || exchange.header("Expires") != null;
        exchange.close();
      } catch (IOException | RuntimeException e) {
        exchange.close();
        throw e;
      }
    }
    throw new EdgewiseException(502, start + " redirects more than " + MAX_REDIRECTS + " times");
  }

  private OriginExchange get(
      WebAddress url, @Nullable Credential credential, Map<String, String> headers)
      throws IOException {
    OriginRequest request =
        credential == null ? OriginRequest.plain(url) : credential.authorize(url);
    try {
      return client.get(url, request, headers);
    } catch (IOException e) {
      throw new UnavailableException(
          url,
          e instanceof UnknownHostException
              ? "unknown host " + e.getMessage()
              : String.valueOf(e.getMessage()));
    }
  }

  private WebAddress next(OriginExchange exchange, @Nullable Credential sent)
      throws UnavailableException {
    WebAddress from = exchange.url();
    int status = exchange.status();
    if (status >= 500 || status == 429 || status == 408) {
      throw new UnavailableException(from, status, exchange.retryAfter().orElse(null));
    }
    String location = exchange.location().orElse(null);
    if (location == null || !(PERMANENT.contains(status) || TEMPORARY.contains(status))) {
      throw OriginRefusal.of(exchange, sent);
    }
    WebAddress to;
    try {
      to = from.resolve(location);
    } catch (IllegalArgumentException e) {
      throw new EdgewiseException(502, from + " redirects to something that is no HTTP URL");
    }
    if (!access.allowed().allows(to)) {
      throw new EdgewiseException(
          403, "%s redirects to %s, which is not under any of cache.origins".formatted(from, to));
    }
    return to;
  }
}
