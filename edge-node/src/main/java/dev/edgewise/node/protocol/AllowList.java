package dev.edgewise.node.protocol;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.WebAddress;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** The URLs that a node may read: those under one of these prefixes. */
public record AllowList(@JsonValue List<String> prefixes) {
  public static final AllowList NONE = new AllowList(List.of());

  /** Servers differ on whether these lead out of a directory. */
  private static final Pattern CLIMBS =
      Pattern.compile("(?i)(/|%2f|%5c)(\\.|%2e){2}($|/|;|%2f|%5c|%3b|%00)|%25(2e|2f|5c)");

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public AllowList {
    prefixes = List.copyOf(prefixes);
  }

  /** Takes prefixes as an operator types them. */
  public static AllowList of(List<String> typed) {
    return new AllowList(typed.stream().map(AllowList::prefix).toList());
  }

  public boolean allows(URI url) {
    String asDirectory = canonical(url) + "/";
    return prefixes.stream()
        .anyMatch(
            prefix ->
                asDirectory.startsWith(prefix)
                    && (isWholeServer(prefix) || !CLIMBS.matcher(url.getRawPath()).find()));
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
    URI url = WebAddress.parse(typed);
    if (url.getRawQuery() != null || url.getRawFragment() != null || typed.contains("*")) {
      throw new IllegalArgumentException(
          "'" + typed + "' must be a plain prefix, without a query, fragment or wildcard");
    }
    return canonical(url).replaceFirst("/?$", "/");
  }

  private static boolean isWholeServer(String prefix) {
    return prefix.chars().filter(letter -> letter == '/').count() == 3;
  }

  private static String canonical(URI url) {
    String scheme = url.getScheme().toLowerCase(Locale.ROOT);
    int port = url.getPort() >= 0 ? url.getPort() : scheme.equals("https") ? 443 : 80;
    return scheme + "://" + url.getHost().toLowerCase(Locale.ROOT) + ":" + port + url.getRawPath();
  }
}
