package dev.edgewise.node.content;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.api.internal.format.WebAddress;
import dev.edgewise.cache.store.ObjectId;
import dev.edgewise.node.model.node.AllowList;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Something that can be read through the cache. */
public sealed interface ContentSource {
  /** What its content must hash to, if that is known. */
  @Nullable String sha256();

  /** Stands for it in chunks' ids and on the board. All versions of a URL share it. */
  String key();

  /** Returns it as a node with these origins caches it. */
  default ContentSource asReadBy(AllowList origins) {
    return this;
  }

  static ContentSource of(JobInput input, String tenant, String home) {
    return input.url() != null
        ? new Url(input.url(), input.sha256(), tenant)
        : new Stored(new ObjectId(tenant, requireNonNull(input.sha256())), home);
  }

  /**
   * An object at a URL.
   *
   * <p>The key always includes the URL, or one origin could plant wrong content under a checksum
   * that another serves. With a checksum, the key leaves out the query and the password, so that a
   * newly signed URL finds the cached copy. It then includes the tenant, or anyone who knew the
   * checksum could read the copy without a signature.
   *
   * @param tenant null to key it by its whole URL, for all who know that
   * @param guarded whether it is read with credentials, which makes any copy the tenant's own
   */
  record Url(String url, @Nullable String sha256, @Nullable String tenant, boolean guarded)
      implements ContentSource {
    public Url(String url, @Nullable String sha256, @Nullable String tenant) {
      this(url, sha256, tenant, false);
    }

    @Override
    public Url asReadBy(AllowList origins) {
      return origins.isGuarded(address()) ? new Url(url, sha256, tenant, true) : this;
    }

    @Override
    public String key() {
      String unsigned = WebAddress.shown(url);
      if (guarded) {
        // The leading line break sets it apart from copies cached before there were credentials.
        return keyOf("\n" + tenant + "\n" + (sha256 == null ? url : unsigned) + " " + sha256);
      }
      return keyOf(
          sha256 == null || tenant == null || unsigned.equals(url)
              ? url + " " + sha256
              : tenant + "\n" + unsigned + " " + sha256);
    }

    WebAddress address() {
      return WebAddress.parse(url);
    }
  }

  /** An object whose origin is a node. */
  record Stored(ObjectId object, String node) implements ContentSource {
    @Override
    public String sha256() {
      return object.sha256();
    }

    @Override
    public String key() {
      return keyOf(object.tenant() + " " + object.sha256());
    }
  }

  static String keyOf(String text) {
    return HexFormat.of().formatHex(Digests.start().digest(text.getBytes(UTF_8)), 0, 16);
  }
}
