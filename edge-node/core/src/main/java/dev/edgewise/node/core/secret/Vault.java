package dev.edgewise.node.core.secret;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.SecretValue;
import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.port.Sealer;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.secret.SecretCatalogue;
import dev.edgewise.node.model.secret.SecretCatalogue.Entry;
import dev.edgewise.node.model.secret.SecretCatalogue.Version;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's catalogues and the sealed values that it holds, in memory and in its journal. */
final class Vault {
  private static final Logger LOG = LoggerFactory.getLogger(Vault.class);
  private static final Topic<Names> NAMES = new Topic<>("secret-names", Names.class);
  private static final Topic<Sealed> VALUES = new Topic<>("secret", Sealed.class);
  private static final int DIGEST_LENGTH = 16;

  /** One version of a secret. */
  record Key(String tenant, String name, Version version) {
    String label() {
      return String.join("/", tenant, name, version.store(), Long.toString(version.number()));
    }
  }

  /** The wanted names are those of which this node has held a value since they were first put. */
  private record Names(SecretCatalogue catalogue, List<String> wanted) {}

  private record Sealed(Key key, String value) {}

  private final Journal journal;
  private final Sealer sealer;
  private final Map<String, Names> byTenant = new TreeMap<>();
  private final Map<String, String> digests = new TreeMap<>();
  private final Map<Key, String> values = new HashMap<>();
  private int unsaved;

  Vault(Journal journal, Sealer sealer) {
    this.journal = journal;
    this.sealer = sealer;
  }

  void recover(Notes notes) {
    notes.under(NAMES).forEach(this::remember);
    int unreadable = 0;
    for (Sealed note : notes.under(VALUES)) {
      if (!isCurrent(note.key())) {
        journal.erase(VALUES, note.key().label());
      } else if (sealer.open(note.value(), note.key().label()).isPresent()) {
        values.put(note.key(), note.value());
      } else {
        // It stays in the journal, as the right key may yet be put back.
        unreadable++;
      }
    }
    if (unreadable > 0) {
      LOG.warn(
          "This node's secrets.key does not open {} of its secrets. Restore that file, or put again"
              + " those that no other node holds",
          unreadable);
    }
  }

  SecretCatalogue catalogue(String tenant) {
    Names names = byTenant.get(tenant);
    return names == null ? SecretCatalogue.empty(tenant) : names.catalogue();
  }

  /** Returns one tenant's catalogue if there is one, or with a null tenant all. */
  Stream<SecretCatalogue> catalogues(@Nullable String tenant) {
    return (tenant == null ? byTenant.values().stream() : Stream.ofNullable(byTenant.get(tenant)))
        .map(Names::catalogue);
  }

  /** Returns a digest for each of those {@link #catalogues}, by tenant. */
  Map<String, String> digests(@Nullable String tenant) {
    return catalogues(tenant)
        .map(SecretCatalogue::tenant)
        .collect(Collectors.toMap(name -> name, name -> requireNonNull(digests.get(name))));
  }

  boolean isEmpty() {
    return byTenant.isEmpty();
  }

  Optional<Key> current(String tenant, String name) {
    return catalogue(tenant).find(name).map(entry -> new Key(tenant, name, entry.version()));
  }

  boolean isCurrent(Key key) {
    return catalogue(key.tenant()).lists(key.name(), key.version());
  }

  Optional<Entry> entry(Key key) {
    return catalogue(key.tenant()).find(key.name()).filter(entry -> isCurrent(key));
  }

  boolean holds(Key key) {
    return values.containsKey(key);
  }

  Optional<SecretValue> value(Key key) {
    return Optional.ofNullable(values.get(key))
        .flatMap(ciphertext -> sealer.open(ciphertext, key.label()));
  }

  /** Returns the current versions of the secrets of which this node holds or has held a value. */
  Stream<Key> wanted(@Nullable String tenant) {
    return catalogues(tenant)
        .map(SecretCatalogue::tenant)
        .flatMap(each -> wantedNames(each).flatMap(name -> current(each, name).stream()));
  }

  /** Lists the entry, and holds its value. */
  void keep(String tenant, Entry entry, SecretValue value) {
    Key key = new Key(tenant, entry.name(), entry.version());
    String ciphertext = sealer.seal(value, key.label());
    values.put(key, ciphertext);
    // The value goes first, so that no crash leaves its keeper with the name alone.
    journal.put(VALUES, key.label(), new Sealed(key, ciphertext));
    save(
        catalogue(tenant).with(entry),
        Stream.concat(wantedNames(tenant), Stream.of(entry.name())).distinct());
  }

  void remove(String tenant, String name) {
    save(catalogue(tenant).without(name), wantedNames(tenant));
  }

  /** Returns whether the other node's catalogue had any news. */
  boolean merge(SecretCatalogue theirs) {
    SecretCatalogue ours = catalogue(theirs.tenant());
    SecretCatalogue merged = ours.merge(theirs);
    if (merged.equals(ours)) {
      return false;
    }
    save(merged, wantedNames(theirs.tenant()));
    return true;
  }

  /**
   * Answers with the catalogue as it is now, once that is durable. No other may be sent: after a
   * crash, this node would give the number of a put that it had announced to another.
   */
  void saved(String tenant, Reply<SecretCatalogue> reply) {
    SecretCatalogue catalogue = catalogue(tenant);
    Optional<String> failure = journal.failure();
    if (unsaved == 0) {
      reply.ok(catalogue);
    } else if (failure.isPresent()) {
      reply.refuse(new EdgewiseException(503, "the node cannot save secrets: " + failure.get()));
    } else {
      journal.afterWrites(() -> reply.ok(catalogue));
    }
  }

  private Stream<String> wantedNames(String tenant) {
    return Stream.ofNullable(byTenant.get(tenant)).flatMap(names -> names.wanted().stream());
  }

  private void save(SecretCatalogue catalogue, Stream<String> wanted) {
    String tenant = catalogue.tenant();
    Names names =
        new Names(catalogue, wanted.filter(name -> catalogue.find(name).isPresent()).toList());
    List<Key> before = wanted(tenant).toList();
    remember(names);
    unsaved++;
    journal.put(NAMES, tenant, names, () -> unsaved--);
    for (Key key : before) {
      if (!isCurrent(key)) {
        values.remove(key);
        journal.erase(VALUES, key.label());
      }
    }
  }

  private void remember(Names names) {
    MessageDigest digest = Digests.start();
    digest.update(Codec.encode(names.catalogue()));
    byTenant.put(names.catalogue().tenant(), names);
    digests.put(names.catalogue().tenant(), Digests.finish(digest).substring(0, DIGEST_LENGTH));
  }
}
