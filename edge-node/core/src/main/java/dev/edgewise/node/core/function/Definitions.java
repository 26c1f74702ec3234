package dev.edgewise.node.core.function;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.catalogue.CatalogueSync;
import dev.edgewise.node.core.catalogue.Catalogues;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.catalogue.Version;
import dev.edgewise.node.model.function.Definition;
import dev.edgewise.node.model.function.FunctionCatalogue;
import dev.edgewise.node.model.function.FunctionQueries;
import dev.edgewise.node.model.function.StartCost;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.run.Assignment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions that this node knows of, kept equal with those of the nodes in reach. */
public final class Definitions {
  private static final Topic<FunctionCatalogue> TOPIC =
      new Topic<>("functions", FunctionCatalogue.class);

  /** A function as calls look it up, with what would be slow to work out for each. */
  public record Deployed(FunctionCatalogue.Entry entry, long key, JobSpec instance) {
    public Definition current() {
      return entry.current();
    }

    public StartCost cost() {
      return requireNonNullElse(entry.cost(), StartCost.ASSUMED);
    }
  }

  private final Catalogues<FunctionCatalogue> catalogues;
  private final CatalogueSync<FunctionCatalogue> sync;
  private final Map<String, Map<String, Deployed>> byTenant = new TreeMap<>();
  private BiConsumer<String, String> changed = (tenant, name) -> {};

  Definitions(Loop loop, Journal journal, Peers peers, PeerCalls calls) {
    catalogues = new Catalogues<>(journal, "functions", FunctionCatalogue::empty);
    sync =
        new CatalogueSync<>(
            loop,
            peers,
            calls,
            catalogues,
            new CatalogueSync.Questions<>(
                FunctionQueries.PROTOCOL, FunctionQueries.Compare::new, FunctionQueries.Merge::new),
            this::save);
    calls.serveAtOnce(
        FunctionQueries.Compare.class, query -> sync.compare(query.tenant(), query.digests()));
    calls.serve(
        FunctionQueries.Merge.class, (query, merged) -> sync.merge(query.catalogue(), merged));
  }

  public Optional<Deployed> find(String tenant, String name) {
    return Optional.ofNullable(byTenant.getOrDefault(tenant, Map.of()).get(name));
  }

  /** Returns the function of a job that is a call, if this node knows it. */
  public Optional<Deployed> calledBy(String tenant, JobSpec job) {
    return job.function() == null ? Optional.empty() : find(tenant, job.function());
  }

  /** Answers if the tenant has the function. The reply may come from inside this call. */
  public void checkName(String tenant, String name, Reply<Boolean> known) {
    if (find(tenant, name).isPresent()) {
      known.ok(true);
      return;
    }
    sync.refresh(
        tenant,
        known.after(
            unreachable -> {
              if (find(tenant, name).isPresent()) {
                known.ok(true);
              } else {
                known.refuse(unknown(tenant, name, unreachable));
              }
            }));
  }

  /** Returns whether this node has heard all that a call's home knew of its function. */
  boolean isUpToDateFor(Assignment call) {
    Version known = requireNonNull(call.call()).version();
    return known != null && catalogues.of(call.tenant()).hasSeen(known);
  }

  /** Returns one tenant's functions, or with a null tenant all. */
  Stream<Deployed> all(@Nullable String tenant) {
    return (tenant == null ? byTenant.values().stream() : Stream.ofNullable(byTenant.get(tenant)))
        .flatMap(byName -> byName.values().stream());
  }

  Catalogues<FunctionCatalogue> catalogues() {
    return catalogues;
  }

  CatalogueSync<FunctionCatalogue> sync() {
    return sync;
  }

  /** The listener is given the tenant and name of each function that is deployed or removed. */
  void onChange(BiConsumer<String, String> listener) {
    changed = listener;
  }

  void recover(Notes notes) {
    for (FunctionCatalogue catalogue : notes.under(TOPIC)) {
      catalogues.remember(catalogue);
      index(catalogue);
    }
  }

  void save(FunctionCatalogue catalogue) {
    FunctionCatalogue before = catalogues.of(catalogue.tenant());
    catalogues.save(catalogue, TOPIC, catalogue);
    index(catalogue);
    Stream.concat(missingFrom(before, catalogue), missingFrom(catalogue, before))
        .distinct()
        .forEach(name -> changed.accept(catalogue.tenant(), name));
  }

  static EdgewiseException unknown(String tenant, String name, List<String> unreachable) {
    return unreachable.isEmpty()
        ? new EdgewiseException(
            404,
            "the tenant %s has no function '%s'; 'edgewise function list' shows those that it has"
                .formatted(tenant, name))
        : new EdgewiseException(
            503,
            "no node in reach knows the function '%s', and there is no answer from %s"
                .formatted(name, Refusals.someOf(unreachable)));
  }

  private static Stream<String> missingFrom(FunctionCatalogue one, FunctionCatalogue other) {
    return other.entries().stream()
        .filter(entry -> !one.lists(entry.name(), entry.version()))
        .map(FunctionCatalogue.Entry::name);
  }

  private void index(FunctionCatalogue catalogue) {
    Map<String, Deployed> byName = new TreeMap<>();
    for (FunctionCatalogue.Entry entry : catalogue.entries()) {
      byName.put(
          entry.name(),
          new Deployed(
              entry,
              Definition.keyOf(catalogue.tenant(), entry.name()),
              entry.current().spec().asJob()));
    }
    byTenant.put(catalogue.tenant(), byName);
  }
}
