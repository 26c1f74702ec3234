package dev.edgewise.node.core.catalogue;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.catalogue.Catalogue;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.journal.Topic;
import java.security.MessageDigest;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** This node's copies of the tenants' catalogues of one kind, in memory and in its journal. */
public final class Catalogues<C extends Catalogue<?, C>> {
  private static final int DIGEST_LENGTH = 16;
  private static final int MAX_IN_ALL = 2_048;
  private static final int MAX_PER_TENANT = 256;
  private static final int MAX_TENANTS = 1_024;
  private static final int MAX_STORES_PER_TENANT = 4_096;

  private final Journal journal;
  private final String plural;
  private final Function<String, C> empty;
  private final Map<String, C> byTenant = new TreeMap<>();
  private final Map<String, String> digests = new TreeMap<>();
  private int unsaved;

  /** The plural, such as "secrets", names the entries in refusals. */
  public Catalogues(Journal journal, String plural, Function<String, C> empty) {
    this.journal = journal;
    this.plural = plural;
    this.empty = empty;
  }

  public C of(String tenant) {
    C known = byTenant.get(tenant);
    return known == null ? empty.apply(tenant) : known;
  }

  /** Returns one tenant's catalogue if there is one, or with a null tenant all. */
  public Stream<C> all(@Nullable String tenant) {
    return tenant == null ? byTenant.values().stream() : Stream.ofNullable(byTenant.get(tenant));
  }

  public boolean isEmpty() {
    return byTenant.isEmpty();
  }

  /** Takes up one that is in the journal. */
  public void remember(C catalogue) {
    MessageDigest digest = Digests.start();
    digest.update(Codec.encode(catalogue));
    byTenant.put(catalogue.tenant(), catalogue);
    digests.put(catalogue.tenant(), Digests.finish(digest).substring(0, DIGEST_LENGTH));
  }

  /** Puts a catalogue in force, and journals the note that holds it. */
  public <T> void save(C catalogue, Topic<T> topic, T note) {
    remember(catalogue);
    unsaved++;
    journal.put(topic, catalogue.tenant(), note, () -> unsaved--);
  }

  /**
   * Answers with the catalogue as it is now, once that is durable. No other may be sent: after a
   * crash, this node would give the number of a put that it had announced to another.
   */
  public void saved(String tenant, Reply<C> reply) {
    C catalogue = of(tenant);
    Optional<String> failure = journal.failure();
    if (unsaved == 0) {
      reply.ok(catalogue);
    } else if (failure.isPresent()) {
      reply.refuse(
          new EdgewiseException(503, "the node cannot save " + plural + ": " + failure.get()));
    } else {
      journal.afterWrites(() -> reply.ok(catalogue));
    }
  }

  /** Throws a refusal if the journal with this id may not put an entry of that name. */
  public void checkRoom(String tenant, String name, String store) {
    C catalogue = of(tenant);
    if (catalogue.find(name).isEmpty()) {
      checkBelow(MAX_PER_TENANT, catalogue.entries().size(), plural + " for one tenant");
      checkBelow(
          MAX_IN_ALL, all(null).mapToInt(each -> each.entries().size()).sum(), plural + " in all");
    }
    if (catalogue.seen().isEmpty()) {
      checkBelow(MAX_TENANTS, byTenant.size(), "tenants that have had " + plural);
    }
    if (!catalogue.seen().containsKey(store)) {
      checkBelow(
          MAX_STORES_PER_TENANT,
          catalogue.seen().size(),
          "nodes at which one tenant puts " + plural);
    }
  }

  String plural() {
    return plural;
  }

  Optional<String> failure() {
    return journal.failure();
  }

  /** Returns a digest for each of {@link #all}, by tenant. */
  Map<String, String> digests(@Nullable String tenant) {
    return all(tenant)
        .map(C::tenant)
        .collect(Collectors.toMap(name -> name, name -> requireNonNull(digests.get(name))));
  }

  private static void checkBelow(int limit, long count, String what) {
    if (count >= limit) {
      throw new EdgewiseException(409, "the limit of %d %s is reached".formatted(limit, what));
    }
  }
}
