package dev.edgewise.node.core.secret;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.SecretValue;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.secret.SecretCatalogue;
import dev.edgewise.node.model.secret.SecretQueries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gets the values that this node needs from those that hold them, and answers such requests. */
final class ValueTransfers {
  private static final long RENEW_MICROS = 30_000_000;

  private final Loop loop;
  private final Peers peers;
  private final PeerCalls calls;
  private final Vault vault;
  private final Predicate<String> trusted;

  /** Few wait for each: the attempts that are being staged, and one renewal. */
  private final Map<Vault.Key, List<Reply<Boolean>>> fetching = new HashMap<>();

  private long renewAt;

  ValueTransfers(Loop loop, Peers peers, PeerCalls calls, Vault vault, Predicate<String> trusted) {
    this.loop = loop;
    this.peers = peers;
    this.calls = calls;
    this.vault = vault;
    this.trusted = trusted;
    calls.serveAtOnce(SecretQueries.Fetch.class, this::answer);
  }

  void tick() {
    if (loop.nowMicros() >= renewAt) {
      renewAt = loop.nowMicros() + RENEW_MICROS;
      renew(null);
    }
  }

  /**
   * Gets the new values of secrets whose old ones were here, without waiting for a job to need
   * them. By then the site may be cut off.
   */
  void renew(@Nullable String tenant) {
    vault
        .wanted(tenant)
        .filter(key -> !vault.holds(key) && !fetching.containsKey(key))
        .toList()
        .forEach(key -> fetch(key, Reply.ignored()));
  }

  /** Answers once the value is in the vault. The refusal is retryable unless the value is lost. */
  void fetch(Vault.Key key, Reply<Boolean> held) {
    if (vault.holds(key)) {
      held.ok(true);
      return;
    }
    List<Reply<Boolean>> waiting = fetching.computeIfAbsent(key, first -> new ArrayList<>());
    waiting.add(held);
    if (waiting.size() == 1) {
      new Search(key, waiting).begin();
    }
  }

  private SecretValue answer(SecretQueries.Fetch query) {
    Vault.Key key = new Vault.Key(query.tenant(), query.name(), query.version());
    boolean outdated =
        vault.catalogue(key.tenant()).hasSeen(key.version()) && !vault.isCurrent(key);
    return vault
        .value(key)
        .orElseThrow(() -> new EdgewiseException(outdated ? 409 : 404, "that value is not here"));
  }

  /** Asks the keeper, and if that fails all the others at once. */
  private final class Search {
    private final Vault.Key key;
    private final List<Reply<Boolean>> waiting;
    private final Set<String> silent = new TreeSet<>();
    private boolean outdated;

    Search(Vault.Key key, List<Reply<Boolean>> waiting) {
      this.key = key;
      this.waiting = waiting;
    }

    void begin() {
      // Outside a fleet, a keeper that is down may not be among the known nodes.
      List<String> keeper =
          vault.entry(key).map(SecretCatalogue.Entry::keeper).stream()
              .filter(node -> trusted.test(node) && !peers.hasLeft(node))
              .toList();
      ask(
          keeper.stream(),
          () -> ask(peers.homes().stream().filter(node -> !keeper.contains(node)), this::giveUp));
    }

    private void ask(Stream<String> candidates, Runnable ifNoneHasIt) {
      List<String> nodes =
          candidates.filter(node -> peers.isOtherSpeaking(SecretQueries.PROTOCOL, node)).toList();
      Reply.forAll(nodes, this::askOne, Reply.always(ifNoneHasIt));
    }

    /** The reply is called only if the node does not give the value. */
    private void askOne(String node, Reply<Boolean> missed) {
      calls.ask(
          node,
          new SecretQueries.Fetch(key.tenant(), key.name(), key.version()),
          Reply.of(
              this::found,
              refusal -> {
                outdated |= refusal.status() == 409;
                if (refusal.isRetryable()) {
                  silent.add(node);
                }
                missed.ok(true);
              }));
    }

    private void found(SecretValue value) {
      Optional<SecretCatalogue.Entry> entry = vault.entry(key);
      if (entry.isEmpty()) {
        giveUp();
      } else if (fetching.remove(key, waiting)) {
        vault.keep(key.tenant(), entry.get(), value);
        waiting.forEach(reply -> reply.ok(true));
      }
    }

    private void giveUp() {
      if (fetching.remove(key, waiting)) {
        EdgewiseException refusal = refusal();
        waiting.forEach(reply -> reply.refuse(refusal));
      }
    }

    private EdgewiseException refusal() {
      String secret = "the secret '" + key.name() + "'";
      if (outdated || !vault.isCurrent(key)) {
        return new EdgewiseException(503, secret + " has just been changed");
      }
      return silent.isEmpty()
          ? new EdgewiseException(410, "no node holds the value of " + secret + "; put it again")
          : new EdgewiseException(
              503,
              "no node in reach holds %s, and there is no answer from %s"
                  .formatted(secret, Refusals.someOf(silent)));
    }
  }
}
