package dev.edgewise.node.content;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.internal.Digests;
import dev.edgewise.cache.store.ObjectId;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Something that can be read through the cache. */
public sealed interface Source {
  /** What its content must hash to, if that is known. */
  @Nullable String sha256();

  /** Stands for it in chunks' ids and on the board. All versions of a URL share it. */
  String key();

  static Source of(JobInput input, String tenant, String home) {
    return input.url() != null
        ? new Url(input.url(), input.sha256())
        : new Stored(new ObjectId(tenant, requireNonNull(input.sha256())), home);
  }

  /** The URL is part of the key, or one origin could poison the checksums of all others. */
  record Url(String url, @Nullable String sha256) implements Source {
    @Override
    public String key() {
      return keyOf(url + " " + sha256);
    }
  }

  /** An object whose origin is a node. */
  record Stored(ObjectId object, String node) implements Source {
    @Override
    public String sha256() {
      return object.sha256();
    }

    @Override
    public String key() {
      return keyOf(object.tenant() + " " + object.sha256());
    }
  }

  private static String keyOf(String text) {
    return HexFormat.of().formatHex(Digests.start().digest(text.getBytes(UTF_8)), 0, 16);
  }
}
