package dev.edgewise.node.core.secret;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.secret.SecretCatalogue;
import dev.edgewise.node.model.secret.SecretQueries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps this node's catalogues equal to those of the nodes in reach. */
final class CatalogueSync {
  private static final long GOSSIP_MICROS = 5_000_000;
  private static final int MAX_WAITING = 10_000;

  private final Loop loop;
  private final Peers peers;
  private final PeerCalls calls;
  private final Vault vault;
  private final Consumer<String> changed;
  private final Map<Optional<String>, List<Reply<List<String>>>> refreshing = new HashMap<>();
  private int waiting;
  private int turn;
  private long gossipAt;

  /** The listener hears of each tenant whose catalogue another node has changed. */
  CatalogueSync(Loop loop, Peers peers, PeerCalls calls, Vault vault, Consumer<String> changed) {
    this.loop = loop;
    this.peers = peers;
    this.calls = calls;
    this.vault = vault;
    this.changed = changed;
    // So that the nodes do not all turn to the same one.
    this.turn = peers.self().name().hashCode();
    calls.serveAtOnce(SecretQueries.Compare.class, this::compare);
    calls.serve(
        SecretQueries.Merge.class,
        (query, merged) -> {
          merge(query.catalogue());
          vault.saved(query.catalogue().tenant(), merged);
        });
  }

  /** Now and then compares with one peer, which makes up for any message that was lost. */
  void tick() {
    if (!vault.isEmpty() && loop.nowMicros() >= gossipAt) {
      gossipAt = loop.nowMicros() + GOSSIP_MICROS;
      List<NodeProfile> up = peers.profilesUp().toList();
      if (!up.isEmpty()) {
        with(up.get(Math.floorMod(turn++, up.size())).name(), null, Reply.ignored());
      }
    }
  }

  /** Both ends call this, so a node that knows of no secret can leave it to the other. */
  void sessionStarted(String node) {
    if (!vault.isEmpty()) {
      loop.later(() -> with(node, null, Reply.ignored()));
    }
  }

  /** Brings two nodes' catalogues in line: one tenant's, or with a null tenant all. */
  void with(String node, @Nullable String tenant, Reply<Boolean> done) {
    if (!isOtherWithSecrets(peers, node)) {
      done.ok(true);
      return;
    }
    calls.ask(
        node,
        new SecretQueries.Compare(tenant, vault.digests(tenant)),
        done.after(
            (SecretQueries.Differing differing) ->
                exchange(node, differing.tenants().iterator(), done)));
  }

  /** Does that with every node, and answers with those that it could not reach. */
  void withAll(@Nullable String tenant, Consumer<List<String>> done) {
    Set<String> nodes = peers.homes();
    Set<String> silent = new TreeSet<>();
    Reply<Boolean> each =
        Reply.<Boolean>of(all -> done.accept(List.copyOf(silent)), none -> {})
            .afterAll(nodes.size(), true);
    for (String node : nodes) {
      with(
          node,
          tenant,
          Reply.of(
              each::ok,
              refusal -> {
                // A node of an older release refuses for good, and has nothing to tell.
                if (refusal.isRetryable()) {
                  silent.add(node);
                }
                each.ok(false);
              }));
    }
  }

  /** Like {@link #withAll}, for callers that have changed nothing and so can share one round. */
  void refresh(@Nullable String tenant, Reply<List<String>> unreachable) {
    if (waiting >= MAX_WAITING) {
      unreachable.refuse(
          new EdgewiseException(
              429,
              "the node is busy: " + MAX_WAITING + " requests are waiting to hear of secrets"));
      return;
    }
    waiting++;
    Optional<String> scope = Optional.ofNullable(tenant);
    List<Reply<List<String>>> round = refreshing.computeIfAbsent(scope, first -> new ArrayList<>());
    round.add(unreachable);
    if (round.size() == 1) {
      withAll(
          tenant,
          silent -> {
            refreshing.remove(scope);
            waiting -= round.size();
            round.forEach(reply -> reply.ok(silent));
          });
    }
  }

  /** A member that this node has not met is taken to run this release. */
  static boolean isOtherWithSecrets(Peers peers, String node) {
    return !node.equals(peers.self().name())
        && peers
            .profileOf(node)
            .map(profile -> profile.protocol().version() >= SecretQueries.PROTOCOL)
            .orElse(true);
  }

  private void exchange(String node, Iterator<String> tenants, Reply<Boolean> done) {
    if (!tenants.hasNext()) {
      done.ok(true);
      return;
    }
    Reply<SecretCatalogue> answered =
        done.after(
            merged -> {
              merge(merged);
              exchange(node, tenants, done);
            });
    vault.saved(
        tenants.next(),
        done.after(ours -> calls.ask(node, new SecretQueries.Merge(ours), answered)));
  }

  private SecretQueries.Differing compare(SecretQueries.Compare theirs) {
    Map<String, String> ours = vault.digests(theirs.tenant());
    return new SecretQueries.Differing(
        Stream.concat(ours.keySet().stream(), theirs.digests().keySet().stream())
            .distinct()
            .filter(tenant -> !Objects.equals(ours.get(tenant), theirs.digests().get(tenant)))
            .sorted()
            .toList());
  }

  private void merge(SecretCatalogue theirs) {
    if (vault.merge(theirs)) {
      changed.accept(theirs.tenant());
    }
  }
}
