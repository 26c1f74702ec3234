package dev.edgewise.node.model.secret;

import dev.edgewise.node.model.catalogue.Catalogue;
import dev.edgewise.node.model.catalogue.Version;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The names of one tenant's secrets, without their values. */
public record SecretCatalogue(String tenant, Map<String, Long> seen, List<Entry> entries)
    implements Catalogue<SecretCatalogue.Entry, SecretCatalogue> {
  /**
   * A secret.
   *
   * @param keeper the node that must not leave without handing the value on
   * @param moves how often the keeper has changed
   */
  public record Entry(String name, Version version, String keeper, int moves)
      implements Catalogue.Item {
    public Entry movedTo(String newKeeper) {
      return new Entry(name, version, newKeeper, moves + 1);
    }
  }

  public SecretCatalogue {
    // In one order, so that equal catalogues have equal bytes.
    seen = Collections.unmodifiableMap(new TreeMap<>(seen));
    entries = entries.stream().sorted(Comparator.comparing(Entry::name)).toList();
  }

  public static SecretCatalogue empty(String tenant) {
    return new SecretCatalogue(tenant, Map.of(), List.of());
  }

  @Override
  public SecretCatalogue holding(Map<String, Long> counts, List<Entry> secrets) {
    return new SecretCatalogue(tenant, counts, secrets);
  }

  @Override
  public Comparator<Entry> precedence() {
    return Comparator.comparing(Entry::version, Version.ORDER)
        .thenComparingInt(Entry::moves)
        .thenComparing(Entry::keeper);
  }
}
