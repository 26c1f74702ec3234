package dev.edgewise.node.content;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.WebAddress;
import io.netty.util.NetUtil;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which proxy a URL goes through, by the environment variables that curl reads. */
final class Proxies {
  private static final int USUAL_PORT = 1080;
  private static final Pattern SETTING = Pattern.compile("(?i)(?:(https?|socks5h?)://)?([^/]+)/?");
  private static final Pattern NETWORK = Pattern.compile("([^/]+)(?:/(\\d{1,3}))?");

  /** One proxy. The scheme is {@code http}, {@code https}, {@code socks5} or {@code socks5h}. */
  record Proxy(String scheme, String host, int port, @Nullable String userInfo) {
    boolean isSocks() {
      return scheme.startsWith("socks");
    }

    @Override
    public String toString() {
      return scheme + "://" + host + ":" + port;
    }
  }

  private final Map<String, String> environment;

  Proxies(Map<String, String> environment) {
    this.environment = environment;
  }

  Optional<Proxy> of(WebAddress url) {
    if (firstSet("no_proxy", "NO_PROXY")
        .map(environment::get)
        .filter(list -> exempts(list, url.host()))
        .isPresent()) {
      return Optional.empty();
    }
    // Not HTTP_PROXY, which under CGI a request's header can set.
    return (url.scheme().equals("https")
            ? firstSet("https_proxy", "HTTPS_PROXY")
            : firstSet("http_proxy"))
        .or(() -> firstSet("all_proxy", "ALL_PROXY"))
        .map(this::named);
  }

  private Optional<String> firstSet(String... variables) {
    return Stream.of(variables)
        .filter(variable -> !environment.getOrDefault(variable, "").isBlank())
        .findFirst();
  }

  private Proxy named(String variable) {
    Matcher setting = SETTING.matcher(environment.getOrDefault(variable, "").strip());
    if (!setting.matches()) {
      throw unusable(variable);
    }
    String scheme = setting.group(1) == null ? "http" : setting.group(1).toLowerCase(Locale.ROOT);
    WebAddress address;
    try {
      address = WebAddress.parse("https://" + setting.group(2));
    } catch (IllegalArgumentException e) {
      throw unusable(variable);
    }
    boolean hasPort = scheme.equals("https") || setting.group(2).matches(".*:\\d+");
    Proxy proxy =
        new Proxy(
            scheme, address.host(), hasPort ? address.port() : USUAL_PORT, address.userInfo());
    if (proxy.isSocks() && proxy.userInfo() != null) {
      throw unusable(variable);
    }
    return proxy;
  }

  // Without the value, which may hold a password.
  private static EdgewiseException unusable(String variable) {
    return new EdgewiseException(
        502,
        "the node's %s must be like http://[USER:PASSWORD@]HOST:PORT or socks5h://HOST:PORT"
            .formatted(variable));
  }

  private static boolean exempts(String list, String host) {
    byte[] address = NetUtil.createByteArrayFromIpAddressString(host);
    return list.strip().equals("*")
        || Stream.of(list.toLowerCase(Locale.ROOT).split("[,\\s]+"))
            .anyMatch(
                entry -> address == null ? isInDomain(host, entry) : isInNetwork(address, entry));
  }

  private static boolean isInDomain(String host, String entry) {
    String domain = entry.replaceAll("^\\.|\\.$", "");
    return !domain.isEmpty() && ("." + host.replaceFirst("\\.$", "")).endsWith("." + domain);
  }

  private static boolean isInNetwork(byte[] address, String entry) {
    Matcher parts = NETWORK.matcher(entry);
    byte[] network =
        parts.matches() ? NetUtil.createByteArrayFromIpAddressString(parts.group(1)) : null;
    if (network == null || network.length != address.length) {
      return false;
    }
    int freeBits =
        parts.group(2) == null ? 0 : Byte.SIZE * address.length - Integer.parseInt(parts.group(2));
    return new BigInteger(1, address).xor(new BigInteger(1, network)).bitLength() <= freeBits;
  }
}
