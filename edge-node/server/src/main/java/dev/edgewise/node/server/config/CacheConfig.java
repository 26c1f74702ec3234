package dev.edgewise.node.server.config;

import static dev.edgewise.node.core.port.SettingChecks.check;

import dev.edgewise.api.ByteSize;
import dev.edgewise.cache.policy.Costs;
import dev.edgewise.cache.policy.PolicyName;
import dev.edgewise.cache.store.Chunk;
import dev.edgewise.cache.store.ObjectStore;
import dev.edgewise.node.content.ContentStores;
import dev.edgewise.node.model.node.AllowList;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The cache of inputs. Without costs, they are measured. */
public record CacheConfig(
    ByteSize size, ByteSize memory, String policy, List<String> origins, @Nullable Costs costs) {
  private static final ByteSize MAX_SIZE = ByteSize.parse("256GiB");

  public CacheConfig {
    check(
        size.bytes() == 0 || (size.bytes() >= Chunk.BYTES && size.bytes() <= MAX_SIZE.bytes()),
        "cache.size must be 0B, or from 1MiB to " + MAX_SIZE);
    policy = PolicyName.named(policy).label();
    try {
      var unused = AllowList.of(origins);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("cache.origins: " + e.getMessage(), e);
    }
  }

  public int slots() {
    return (int) (size.bytes() / Chunk.BYTES);
  }

  public AllowList allowList() {
    return AllowList.of(origins);
  }

  ContentStores.Settings stores(Path lockedDataDir, ObjectStore.Limits objects) {
    return new ContentStores.Settings(
        lockedDataDir, slots(), memory.bytes(), PolicyName.named(policy), costs, objects);
  }
}
