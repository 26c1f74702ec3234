package dev.edgewise.node.model.node;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.WebAddress;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** The URLs that a node may read: those under one of these prefixes. */
public record AllowList(List<String> prefixes) {
  public static final AllowList NONE = new AllowList(List.of());

  /** Servers differ on whether these lead out of a directory. */
  private static final Pattern CLIMBS =
      Pattern.compile("(?i)(/|%2f|%5c)(\\.|%2e){2}($|/|;|%2f|%5c|%3b|%00)|%25(2e|2f|5c)");

  private static final Pattern ESCAPE = Pattern.compile("%\\p{XDigit}{2}");

  public AllowList {
    prefixes = List.copyOf(prefixes);
  }

  /** Takes prefixes as an operator types them. */
  public static AllowList of(List<String> typed) {
    return new AllowList(typed.stream().map(AllowList::prefix).toList());
  }

  public boolean allows(WebAddress url) {
    String asDirectory = canonical(url) + "/";
    return prefixes.stream()
        .anyMatch(
            prefix ->
                asDirectory.startsWith(prefix)
                    && (isWholeServer(prefix) || !CLIMBS.matcher(url.path()).find()));
  }

  /** Returns the first of a job's URLs that is not allowed. */
  public Optional<String> firstRefused(JobSpec job) {
    for (JobInput input : job.inputs()) {
      if (input.url() != null && !allows(WebAddress.parse(input.url()))) {
        return Optional.of(WebAddress.shown(input.url()));
      }
    }
    return Optional.empty();
  }

  private static String prefix(String typed) {
    WebAddress url = WebAddress.parse(typed);
    if (url.userInfo() != null) {
      throw new IllegalArgumentException(
          "'" + url + "' must be a plain prefix, without a user name or password");
    }
    if (url.query() != null || typed.contains("#") || typed.contains("*")) {
      throw new IllegalArgumentException(
          "'" + typed + "' must be a plain prefix, without a query, fragment or wildcard");
    }
    return canonical(url).replaceFirst("/?$", "/");
  }

  private static boolean isWholeServer(String prefix) {
    return prefix.chars().filter(letter -> letter == '/').count() == 3;
  }

  private static String canonical(WebAddress url) {
    return url.server()
        + ESCAPE.matcher(url.path()).replaceAll(escape -> escape.group().toUpperCase(Locale.ROOT));
  }
}
