package dev.edgewise.api.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.IDN;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The URL of an input, read as forgivingly as curl reads one, and in the form in which it is sent.
 * The allow-list and the HTTP client both take these parts, so they cannot read a URL differently.
 *
 * @param userInfo the user and password as they were written
 * @param host in lower-case ASCII; an IPv6 address has its brackets
 * @param path escaped, and without dot segments
 * @param query escaped
 */
public record WebAddress(
    String scheme,
    @Nullable String userInfo,
    String host,
    int port,
    String path,
    @Nullable String query) {
  private static final int MAX_LENGTH = 8_192;
  private static final int MAX_PORT = 65_535;

  /** Splits any reference, as in appendix B of RFC 3986. */
  private static final Pattern PARTS =
      Pattern.compile(
          "(?s)(?:(?<scheme>[A-Za-z][A-Za-z0-9+.-]*):)?(?://(?<authority>[^/?#]*))?"
              + "(?<path>[^?#]*)(?:\\?(?<query>[^#]*))?(?:#.*)?");

  private static final Pattern AUTHORITY =
      Pattern.compile(
          "(?s)(?:(?<user>.*)@)?(?<host>\\[[^\\]]*\\]|[^:@]+)(?::0*(?<port>\\d{1,5})?)?");

  private static final Pattern STRAY_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");
  private static final Pattern UNSAFE_IN_PATH = Pattern.compile("[^\\w.~!$&'()*+,;=:@/%-]");
  private static final Pattern UNSAFE_IN_QUERY = Pattern.compile("[^\\w.~!$&'()*+,;=:@/%?\\[\\]-]");
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cntrl}\\p{Cs}]");

  /** The JDK's IDNA of 2003 maps these to other letters, and so would reach another host. */
  private static final Pattern CHANGED_SINCE_2003 = Pattern.compile("[ßẞς\\u200c\\u200d]");

  /** An {@link IllegalArgumentException} says what is wrong with it. */
  public static WebAddress parse(String text) {
    Matcher parts = split(text);
    String scheme = requireNonNullElse(parts.group("scheme"), "").toLowerCase(Locale.ROOT);
    Matcher authority = AUTHORITY.matcher(requireNonNullElse(parts.group("authority"), ""));
    if (!scheme.matches("https?") || !authority.matches()) {
      throw malformed(text);
    }
    String digits = authority.group("port");
    int port = digits == null ? usualPort(scheme) : Integer.parseInt(digits);
    if (port > MAX_PORT) {
      throw malformed(text);
    }
    String query = parts.group("query");
    return new WebAddress(
        scheme,
        authority.group("user"),
        host(authority.group("host"), text),
        port,
        withoutDots(escape(parts.group("path"), UNSAFE_IN_PATH)),
        query == null ? null : escape(query, UNSAFE_IN_QUERY));
  }

  /** Returns it without its password and its query, which may be a signature, for messages. */
  public static String shown(String url) {
    return url.replaceFirst("(?s)[?#].*", "").replaceFirst("^([^/]*//)[^/]*@", "$1");
  }

  /** Undoes percent-escapes, as UTF-8. */
  public static String decode(String escaped) {
    return URLDecoder.decode(
        STRAY_PERCENT.matcher(escaped).replaceAll("%25").replace("+", "%2B"), UTF_8);
  }

  /** Returns where a {@code Location} leads from here. A password stays with its own server. */
  public WebAddress resolve(String reference) {
    Matcher parts = split(reference);
    String absolute;
    if (parts.group("scheme") != null) {
      absolute = reference;
    } else if (parts.group("authority") != null) {
      absolute = scheme + ":" + reference;
    } else if (parts.group("path").isEmpty()) {
      absolute = server() + (parts.group("query") == null ? target() : path + reference);
    } else {
      String directory = path.substring(0, path.lastIndexOf('/') + 1);
      absolute = server() + (reference.startsWith("/") ? "" : directory) + reference;
    }
    WebAddress to = parse(absolute);
    return to.userInfo == null && to.server().equals(server())
        ? new WebAddress(scheme, userInfo, host, port, to.path, to.query)
        : to;
  }

  /** Returns {@code SCHEME://HOST:PORT}. */
  public String server() {
    return scheme + "://" + host + ":" + port;
  }

  /** Returns the path with the query. */
  public String target() {
    return query == null ? path : path + "?" + query;
  }

  public boolean hasUsualPort() {
    return port == usualPort(scheme);
  }

  /** Leaves out the password and the query. */
  @Override
  public String toString() {
    return (hasUsualPort() ? scheme + "://" + host : server()) + path;
  }

  private static int usualPort(String scheme) {
    return scheme.equals("https") ? 443 : 80;
  }

  private static Matcher split(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new IllegalArgumentException("a URL has at most " + MAX_LENGTH + " characters");
    }
    Matcher parts = PARTS.matcher(text);
    if (CONTROL.matcher(text).find() || !parts.matches()) {
      throw new IllegalArgumentException("a URL cannot hold a control character");
    }
    return parts;
  }

  private static String host(String typed, String url) {
    if (CHANGED_SINCE_2003.matcher(decode(typed)).find()) {
      throw new IllegalArgumentException("write the host '" + typed + "' in its xn-- form");
    }
    String ascii;
    try {
      if (typed.startsWith("[")) {
        return URI.create("//" + typed).getHost().toLowerCase(Locale.ROOT);
      }
      ascii = typed.matches("[\\w.-]+") ? typed : IDN.toASCII(decode(typed), IDN.ALLOW_UNASSIGNED);
    } catch (IllegalArgumentException e) {
      throw malformed(url);
    }
    if (!ascii.matches("\\w[\\w.-]*")) {
      throw malformed(url);
    }
    return ascii.toLowerCase(Locale.ROOT);
  }

  private static String escape(String text, Pattern unsafe) {
    return unsafe
        .matcher(STRAY_PERCENT.matcher(text).replaceAll("%25"))
        .replaceAll(letter -> URLEncoder.encode(letter.group(), UTF_8).replace("+", "%20"));
  }

  private static String withoutDots(String path) {
    Deque<String> kept = new ArrayDeque<>();
    for (String segment : path.replaceFirst("^/", "").split("/", -1)) {
      if (segment.equals("..")) {
        kept.pollLast();
      } else if (!segment.equals(".")) {
        kept.add(segment);
      }
    }
    if (path.endsWith("/.") || path.endsWith("/..")) {
      kept.add("");
    }
    return "/" + String.join("/", kept);
  }

  private static IllegalArgumentException malformed(String url) {
    // A password with an unescaped slash is one way to get here.
    return new IllegalArgumentException(
        "'%s' is not a URL like https://HOST/PATH or http://HOST:PORT/PATH"
            .formatted(shown(url.replaceFirst("^([^/]*//)?.*@", "$1"))));
  }
}
