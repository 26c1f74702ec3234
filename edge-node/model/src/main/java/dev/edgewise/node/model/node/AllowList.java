package dev.edgewise.node.model.node;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.WebAddress;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The URLs that a node may read: those under one of these prefixes.
 *
 * <p>A URL for which any node has credentials is <em>guarded</em>. A node reads it only for a
 * tenant for which it has credentials itself.
 *
 * @param guards where it has credentials, and for whom
 */
public record AllowList(List<String> prefixes, List<Guard> guards) {
  public static final AllowList NONE = new AllowList(List.of(), List.of());

  /** What other nodes may know of one of a node's credentials. */
  public record Guard(String prefix, List<String> tenants) {
    public static final String ALL_TENANTS = "*";

    public Guard {
      tenants = List.copyOf(tenants);
    }

    /** Takes a prefix as an operator types it. */
    public static Guard of(String typed, List<String> tenants) {
      return new Guard(plainPrefix(typed), tenants);
    }

    public boolean admits(String tenant, WebAddress url) {
      return (tenants.contains(tenant) || tenants.contains(ALL_TENANTS)) && isUnder(prefix, url);
    }
  }

  /** Servers differ on whether these lead out of a directory. */
  private static final Pattern CLIMBS =
      Pattern.compile("(?i)(/|%2f|%5c)(\\.|%2e){2}($|/|;|%2f|%5c|%3b|%00)|%25(2e|2f|5c)");

  private static final Pattern ESCAPE = Pattern.compile("%\\p{XDigit}{2}");

  public AllowList {
    prefixes = List.copyOf(prefixes);
    guards = List.copyOf(requireNonNullElse(guards, List.of())); // Older nodes send none.
  }

  /** Takes prefixes as an operator types them. */
  public static AllowList of(List<String> typed) {
    return new AllowList(typed.stream().map(AllowList::plainPrefix).toList(), List.of());
  }

  public AllowList with(List<Guard> guards) {
    return new AllowList(prefixes, guards);
  }

  public boolean allows(WebAddress url) {
    return prefixes.stream().anyMatch(prefix -> isUnder(prefix, url));
  }

  /** Returns whether this node has credentials for the URL, for any tenant. */
  public boolean isGuarded(WebAddress url) {
    return guards.stream().anyMatch(guard -> isUnder(guard.prefix(), url));
  }

  /** Returns those of a job's URLs for which any of the nodes has credentials. */
  public static List<WebAddress> guardedUrls(JobSpec job, Stream<NodeProfile> nodes) {
    if (job.inputs().isEmpty()) {
      return List.of();
    }
    List<AllowList> lists = nodes.map(NodeProfile::origins).toList();
    return job.inputs().stream()
        .flatMap(input -> Stream.ofNullable(input.url()))
        .map(WebAddress::parse)
        .filter(url -> lists.stream().anyMatch(list -> list.isGuarded(url)))
        .toList();
  }

  /** Returns the first of the URLs for which this node has no credentials of the tenant's. */
  public Optional<WebAddress> firstWithoutCredentials(String tenant, List<WebAddress> guarded) {
    return guarded.stream()
        .filter(url -> guards.stream().noneMatch(guard -> guard.admits(tenant, url)))
        .findFirst();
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

  private static boolean isUnder(String prefix, WebAddress url) {
    return (canonical(url) + "/").startsWith(prefix)
        && (isWholeServer(prefix) || !CLIMBS.matcher(url.path()).find());
  }

  private static String plainPrefix(String typed) {
    WebAddress url = WebAddress.parse(typed);
    if (url.userInfo() != null) {
      throw new IllegalArgumentException(
          "'" + url + "' must be a plain prefix, without a user name or password");
    }
    if (url.query() != null || typed.contains("#") || typed.contains("*")) {
      throw new IllegalArgumentException(
          "'" + url + "' must be a plain prefix, without a query, fragment or wildcard");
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
