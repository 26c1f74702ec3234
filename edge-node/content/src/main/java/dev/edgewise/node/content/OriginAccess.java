package dev.edgewise.node.content;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.WebAddress;
import dev.edgewise.node.model.node.AllowList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Decides what a node reads for a tenant, and with which credential.
 *
 * <p>What keeps tenants apart is that only a {@link ContentSource.Url#guarded guarded} source is
 * ever given a credential, and that such a source's key is its tenant's own. Chunks, versions,
 * lengths and transfers under way are all found by that key, on every node.
 */
final class OriginAccess {
  private final String self;
  private final AllowList allowed;
  private final List<GuardedOrigin> origins;
  private final Predicate<WebAddress> guardedElsewhere;

  /** The predicate says whether another node has credentials for a URL, and may block. */
  OriginAccess(
      String self,
      AllowList allowed,
      List<GuardedOrigin> origins,
      Predicate<WebAddress> guardedElsewhere) {
    this.self = self;
    this.allowed = allowed;
    this.origins = origins;
    this.guardedElsewhere = guardedElsewhere;
  }

  AllowList allowed() {
    return allowed;
  }

  /** Blocks. Returns the source as it is to be read and cached here, or refuses it. */
  ContentSource.Url admit(ContentSource.Url asked) {
    WebAddress url = asked.address();
    if (!allowed.allows(url)) {
      throw new EdgewiseException(
          403,
          "%s is not under any of %s's cache.origins"
              .formatted(WebAddress.shown(asked.url()), self));
    }
    ContentSource.Url source = asked.asReadBy(allowed);
    // Now, and not only when the origin is asked, as a copy may be older than the credentials.
    var unused = credentialFor(source, url);
    return source;
  }

  /**
   * Blocks. Returns the credential for the source's URL or one that it has led to, if that needs
   * one, or refuses it.
   */
  Optional<Credential> credentialFor(ContentSource.Url source, WebAddress url) {
    if (!allowed.isGuarded(url) && !guardedElsewhere.test(url)) {
      return Optional.empty();
    }
    String tenant = source.tenant();
    if (!source.guarded() && !url.equals(source.address())) {
      throw new EdgewiseException(
          403,
          "%s redirects to %s, which needs credentials; ask for that URL itself"
              .formatted(source.address(), url));
    }
    if (!source.guarded() || tenant == null) {
      throw lacking(url);
    }
    GuardedOrigin closest =
        origins.stream()
            .filter(origin -> origin.guard().admits(tenant, url))
            .max(
                Comparator.comparingInt((GuardedOrigin origin) -> origin.guard().prefix().length())
                    .thenComparing(origin -> origin.guard().tenants().contains(tenant)))
            .orElseThrow(() -> lacking(url));
    // A URL that brings its own password is sent with that.
    return url.userInfo() == null ? Optional.of(closest.credential()) : Optional.empty();
  }

  private EdgewiseException lacking(WebAddress url) {
    return new EdgewiseException(
        403,
        "%s has no credentials of this tenant's for %s (cache.credentials)".formatted(self, url));
  }
}
