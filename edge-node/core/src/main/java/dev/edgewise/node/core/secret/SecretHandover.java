package dev.edgewise.node.core.secret;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.SecretValue;
import dev.edgewise.node.core.catalogue.CatalogueSync;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Belongings;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.secret.SecretCatalogue;
import dev.edgewise.node.model.secret.SecretQueries;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gives a draining node's secrets to its heir, and takes those of other nodes. */
final class SecretHandover implements Belongings {
  private final Peers peers;
  private final PeerCalls calls;
  private final Vault vault;
  private final CatalogueSync<SecretCatalogue> sync;
  private final Runnable checkStaying;

  /** The check throws a refusal if this node may itself be about to go. */
  SecretHandover(
      Peers peers,
      PeerCalls calls,
      Vault vault,
      CatalogueSync<SecretCatalogue> sync,
      Runnable checkStaying) {
    this.peers = peers;
    this.calls = calls;
    this.vault = vault;
    this.sync = sync;
    this.checkStaying = checkStaying;
    calls.serve(SecretQueries.Inherit.class, this::inherit);
  }

  @Override
  public void handTo(@Nullable String heir, Reply<Boolean> durable) {
    List<Vault.Key> keys = vault.wanted(null).filter(this::mayBeOnlyHere).toList();
    if (heir != null && !vault.catalogues().isEmpty()) {
      // The second time, to learn that the heir is their keeper now.
      Reply<Boolean> sent = durable.after(all -> sync.with(heir, null, durable));
      sync.with(heir, null, durable.after(inLine -> send(heir, keys.iterator(), sent)));
    } else if (keys.isEmpty()) {
      durable.ok(true);
    } else {
      durable.refuse(
          new EdgewiseException(503, "the other nodes need an upgrade to take its secrets"));
    }
  }

  // A keeper that is down may never come back.
  private boolean mayBeOnlyHere(Vault.Key key) {
    String keeper = vault.entry(key).orElseThrow().keeper();
    return vault.holds(key) && (keeper.equals(peers.self().name()) || peers.isDown(keeper));
  }

  private void send(String heir, Iterator<Vault.Key> keys, Reply<Boolean> done) {
    while (keys.hasNext()) {
      Vault.Key key = keys.next();
      Optional<SecretValue> value = vault.value(key);
      if (value.isPresent()) {
        calls.ask(
            heir,
            new SecretQueries.Inherit(key.tenant(), key.name(), key.version(), value.get()),
            done.after((Boolean taken) -> send(heir, keys, done)));
        return;
      }
    }
    done.ok(true);
  }

  private void inherit(SecretQueries.Inherit offer, Reply<Boolean> durable) {
    checkStaying.run();
    String tenant = offer.tenant();
    String self = peers.self().name();
    if (!vault.catalogue(tenant).hasSeen(offer.version())) {
      throw new EdgewiseException(503, self + " has yet to hear of one of its secrets");
    }
    vault
        .entry(new Vault.Key(tenant, offer.name(), offer.version()))
        .map(old -> old.movedTo(self))
        .ifPresent(own -> vault.keep(tenant, own, offer.value()));
    vault.catalogues().saved(tenant, durable.mapping(saved -> true));
  }
}
