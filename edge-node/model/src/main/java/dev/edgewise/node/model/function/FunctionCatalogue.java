package dev.edgewise.node.model.function;

import dev.edgewise.node.model.catalogue.Catalogue;
import dev.edgewise.node.model.catalogue.Version;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One tenant's functions. */
public record FunctionCatalogue(String tenant, Map<String, Long> seen, List<Entry> entries)
    implements Catalogue<FunctionCatalogue.Entry, FunctionCatalogue> {
  /**
   * A function.
   *
   * @param previous serves on a node where the current version will not start
   * @param cost null if no node could try it when it was deployed
   * @param startedAt the sites that started an instance then
   */
  public record Entry(
      Version version,
      Definition current,
      @Nullable Definition previous,
      @Nullable StartCost cost,
      List<String> startedAt)
      implements Catalogue.Item {
    @Override
    public String name() {
      return current.name();
    }

    public Stream<Definition> definitions() {
      return Stream.concat(Stream.of(current), Stream.ofNullable(previous));
    }
  }

  public FunctionCatalogue {
    // In one order, so that equal catalogues have equal bytes.
    seen = Collections.unmodifiableMap(new TreeMap<>(seen));
    entries = entries.stream().sorted(Comparator.comparing(Entry::name)).toList();
  }

  public static FunctionCatalogue empty(String tenant) {
    return new FunctionCatalogue(tenant, Map.of(), List.of());
  }

  @Override
  public FunctionCatalogue holding(Map<String, Long> counts, List<Entry> functions) {
    return new FunctionCatalogue(tenant, counts, functions);
  }

  @Override
  public Comparator<Entry> precedence() {
    return Comparator.comparing(Entry::version, Version.ORDER);
  }
}
