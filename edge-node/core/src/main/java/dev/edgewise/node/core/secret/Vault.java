package dev.edgewise.node.core.secret;

import dev.edgewise.api.internal.SecretValue;
import dev.edgewise.node.core.catalogue.Catalogues;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Sealer;
import dev.edgewise.node.model.catalogue.Version;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.secret.SecretCatalogue;
import dev.edgewise.node.model.secret.SecretCatalogue.Entry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's catalogues and the sealed values that it holds, in memory and in its journal. */
final class Vault {
  private static final Logger LOG = LoggerFactory.getLogger(Vault.class);
  private static final Topic<Names> NAMES = new Topic<>("secret-names", Names.class);
  private static final Topic<Sealed> VALUES = new Topic<>("secret", Sealed.class);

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
  private final Catalogues<SecretCatalogue> catalogues;
  private final Map<String, List<String>> wantedByTenant = new HashMap<>();
  private final Map<Key, String> values = new HashMap<>();

  Vault(Journal journal, Sealer sealer) {
    this.journal = journal;
    this.sealer = sealer;
    catalogues = new Catalogues<>(journal, "secrets", SecretCatalogue::empty);
  }

  void recover(Notes notes) {
    for (Names names : notes.under(NAMES)) {
      catalogues.remember(names.catalogue());
      wantedByTenant.put(names.catalogue().tenant(), names.wanted());
    }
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

  Catalogues<SecretCatalogue> catalogues() {
    return catalogues;
  }

  SecretCatalogue catalogue(String tenant) {
    return catalogues.of(tenant);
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

  /** Returns the secrets of one tenant, or with null of all, that a node is the keeper of. */
  Stream<Key> keptBy(String keeper, @Nullable String tenant) {
    return catalogues
        .all(tenant)
        .flatMap(
            catalogue ->
                catalogue.entries().stream()
                    .filter(entry -> entry.keeper().equals(keeper))
                    .map(entry -> new Key(catalogue.tenant(), entry.name(), entry.version())));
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
    return catalogues
        .all(tenant)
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

  /** Takes a catalogue that another node has changed. */
  void save(SecretCatalogue merged) {
    save(merged, wantedNames(merged.tenant()));
  }

  private Stream<String> wantedNames(String tenant) {
    return wantedByTenant.getOrDefault(tenant, List.of()).stream();
  }

  private void save(SecretCatalogue catalogue, Stream<String> wanted) {
    String tenant = catalogue.tenant();
    Names names =
        new Names(catalogue, wanted.filter(name -> catalogue.find(name).isPresent()).toList());
    List<Key> before = wanted(tenant).toList();
    wantedByTenant.put(tenant, names.wanted());
    catalogues.save(catalogue, NAMES, names);
    for (Key key : before) {
      if (!isCurrent(key)) {
        values.remove(key);
        journal.erase(VALUES, key.label());
      }
    }
  }
}
