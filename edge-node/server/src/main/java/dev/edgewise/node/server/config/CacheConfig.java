package dev.edgewise.node.server.config;

import static dev.edgewise.node.core.port.SettingChecks.check;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.format.WebAddress;
import dev.edgewise.cache.policy.Costs;
import dev.edgewise.cache.policy.PolicyName;
import dev.edgewise.cache.store.Chunk;
import dev.edgewise.cache.store.ObjectStore;
import dev.edgewise.node.content.ContentStores;
import dev.edgewise.node.content.GuardedOrigin;
import dev.edgewise.node.model.node.AllowList;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The cache of inputs. Without costs, they are measured. */
public record CacheConfig(
    ByteSize size,
    ByteSize memory,
    String policy,
    List<String> origins,
    List<CredentialConfig> credentials,
    @Nullable Costs costs) {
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
    checkCredentials(credentials, AllowList.of(origins));
  }

  private static void checkCredentials(List<CredentialConfig> credentials, AllowList allowed) {
    List<AllowList.Guard> earlier = new ArrayList<>();
    for (CredentialConfig entry : credentials) {
      try {
        AllowList.Guard guard = entry.origin().guard();
        WebAddress prefix = WebAddress.parse(guard.prefix());
        check(allowed.allows(prefix), prefix + " is not under any of cache.origins");
        check(
            earlier.stream()
                .filter(other -> other.prefix().equals(guard.prefix()))
                .allMatch(other -> Collections.disjoint(other.tenants(), guard.tenants())),
            "an earlier entry has the same prefix for one of these tenants");
        earlier.add(guard);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "cache.credentials[%d]: %s".formatted(earlier.size(), e.getMessage()), e);
      }
    }
  }

  public int slots() {
    return (int) (size.bytes() / Chunk.BYTES);
  }

  public AllowList allowList() {
    return AllowList.of(origins).with(guardedOrigins().stream().map(GuardedOrigin::guard).toList());
  }

  /** Returns the files that hold the origins' secrets, which no job should see. */
  public List<Path> secretFiles() {
    return guardedOrigins().stream().map(origin -> origin.credential().file().path()).toList();
  }

  private List<GuardedOrigin> guardedOrigins() {
    return credentials.stream().map(CredentialConfig::origin).toList();
  }

  ContentStores.Settings stores(Path lockedDataDir, ObjectStore.Limits objects) {
    return new ContentStores.Settings(
        lockedDataDir,
        slots(),
        memory.bytes(),
        PolicyName.named(policy),
        costs,
        objects,
        guardedOrigins());
  }
}
