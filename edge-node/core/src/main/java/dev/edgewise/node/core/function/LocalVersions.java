package dev.edgewise.node.core.function;

import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.function.Definition;
import dev.edgewise.node.model.function.FunctionCatalogue;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The versions of one function that this node has tried, and which of them a new instance should
 * be.
 */
final class LocalVersions {
  private static final int MAX_REMEMBERED = 8;
  private static final long TRIAL_MICROS = 30_000_000;

  private final Loop loop;
  private final NodeProfile node;
  private final Map<String, VersionHealth> byId = new LinkedHashMap<>(16, 0.75f, true);
  private @Nullable Definition lastServed;
  private long askedAt;

  LocalVersions(Loop loop, NodeProfile node) {
    this.node = node;
    this.loop = loop;
  }

  VersionHealth of(Definition version) {
    VersionHealth health =
        byId.computeIfAbsent(version.id(), first -> new VersionHealth(version, node, loop));
    if (byId.size() > MAX_REMEMBERED) {
      byId.remove(byId.keySet().iterator().next());
    }
    return health;
  }

  /**
   * Notes that a deployment is asking about a version, and returns whether it is for the first
   * time.
   */
  boolean beginTrial(Definition candidate) {
    askedAt = loop.nowMicros();
    boolean first = !byId.containsKey(candidate.id());
    of(candidate);
    return first;
  }

  /** Returns whether a deployment may still ask how its version fared. */
  boolean isOnTrial() {
    return loop.nowMicros() - askedAt < TRIAL_MICROS;
  }

  void served(Definition version) {
    // An old one that starts again must not take the place of a newer that has worked.
    lastServed =
        lastServed == null || version.number() >= lastServed.number() ? version : lastServed;
  }

  /** Forgets the version to fall back on, as the function is no longer for this node. */
  void removed() {
    lastServed = null;
  }

  /** Returns the current version, unless that will not start here and an older one may. */
  VersionHealth toStart(FunctionCatalogue.Entry entry) {
    VersionHealth current = of(entry.current());
    Definition older =
        lastServed == null || lastServed.isSameAs(entry.current()) ? entry.previous() : lastServed;
    return current.willNotStart()
            && older != null
            && of(older).suitsNode()
            && !of(older).willNotStart()
        ? of(older)
        : current;
  }
}
