package dev.edgewise.node.core.catalogue;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.catalogue.Catalogue;
import dev.edgewise.node.model.catalogue.Differing;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.peer.Query;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps this node's catalogues of one kind equal to those of the nodes in reach. */
public final class CatalogueSync<C extends Catalogue<?, C>> {
  private static final long GOSSIP_MICROS = 5_000_000;
  private static final int MAX_WAITING = 10_000;
  private static final int MAX_CHANGES_AT_ONCE = 64;

  /**
   * The two questions about one kind of catalogue. Their owner passes them to {@link #compare} and
   * {@link #merge}.
   *
   * @param protocol the first that has them
   */
  public record Questions<C>(
      int protocol,
      BiFunction<@Nullable String, Map<String, String>, Query<Differing>> compare,
      Function<C, Query<C>> merge) {}

  private final Loop loop;
  private final Peers peers;
  private final PeerCalls calls;
  private final Catalogues<C> own;
  private final Questions<C> questions;
  private final Consumer<C> save;
  private final Map<Optional<String>, List<Reply<List<String>>>> refreshing = new HashMap<>();
  private int waiting;
  private int changing;
  private int turn;
  private long gossipAt;

  /** The consumer must save each catalogue that another node has changed. */
  public CatalogueSync(
      Loop loop,
      Peers peers,
      PeerCalls calls,
      Catalogues<C> own,
      Questions<C> questions,
      Consumer<C> save) {
    this.loop = loop;
    this.peers = peers;
    this.calls = calls;
    this.own = own;
    this.questions = questions;
    this.save = save;
    // So that the nodes do not all turn to the same one.
    this.turn = peers.self().name().hashCode();
  }

  /** Now and then compares with one peer, which makes up for any message that was lost. */
  public void tick() {
    if (!own.isEmpty() && loop.nowMicros() >= gossipAt) {
      gossipAt = loop.nowMicros() + GOSSIP_MICROS;
      List<NodeProfile> up = peers.profilesUp().toList();
      if (!up.isEmpty()) {
        with(up.get(Math.floorMod(turn++, up.size())).name(), null, Reply.ignored());
      }
    }
  }

  /** Both ends call this, so a node that has no catalogue can leave it to the other. */
  public void sessionStarted(String node) {
    if (!own.isEmpty()) {
      loop.later(() -> with(node, null, Reply.ignored()));
    }
  }

  /** Brings two nodes' catalogues in line: one tenant's, or with a null tenant all. */
  public void with(String node, @Nullable String tenant, Reply<Boolean> done) {
    if (!peers.isOtherSpeaking(questions.protocol(), node)) {
      done.ok(true);
      return;
    }
    calls.ask(
        node,
        questions.compare().apply(tenant, own.digests(tenant)),
        done.after((Differing differing) -> exchange(node, differing.tenants().iterator(), done)));
  }

  /** Does that with every node, and answers with those that it could not reach. */
  private void withAll(@Nullable String tenant, Consumer<List<String>> done) {
    Set<String> nodes = peers.homes();
    Set<String> silent = new TreeSet<>();
    Reply<Boolean> each =
        Reply.<Boolean>always(() -> done.accept(List.copyOf(silent))).afterAll(nodes.size(), true);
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

  /**
   * Syncs with every node, and answers with those that it could not reach. Callers share a round.
   */
  public void refresh(@Nullable String tenant, Reply<List<String>> unreachable) {
    if (waiting >= MAX_WAITING) {
      unreachable.refuse(
          new EdgewiseException(
              429,
              "the node is busy: "
                  + MAX_WAITING
                  + " requests are waiting to hear of "
                  + own.plural()));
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

  /**
   * Edits a tenant's catalogue, and answers once that is durable and known to every node in reach.
   * It hears from all nodes first, so that the edit replaces whatever any of them has.
   *
   * @param edit is given the nodes that did not answer, and may throw a refusal
   */
  public void change(String tenant, Consumer<List<String>> edit, Reply<List<String>> unreachable) {
    if (changing >= MAX_CHANGES_AT_ONCE) {
      unreachable.refuse(
          new EdgewiseException(
              429,
              "the node is busy: %d %s are being changed"
                  .formatted(MAX_CHANGES_AT_ONCE, own.plural())));
      return;
    }
    changing++;
    Reply<List<String>> done = unreachable.following(() -> changing--);
    withAll(
        tenant,
        silent -> {
          try {
            own.failure()
                .ifPresent(
                    failure -> {
                      throw new EdgewiseException(
                          503,
                          "%s cannot change %s: %s"
                              .formatted(peers.self().name(), own.plural(), failure));
                    });
            edit.accept(silent);
          } catch (EdgewiseException refusal) {
            done.refuse(refusal);
            return;
          }
          own.saved(tenant, done.after(saved -> withAll(tenant, done::ok)));
        });
  }

  /** Answers another node's first question. */
  public Differing compare(@Nullable String tenant, Map<String, String> theirs) {
    Map<String, String> ours = own.digests(tenant);
    return new Differing(
        Stream.concat(ours.keySet().stream(), theirs.keySet().stream())
            .distinct()
            .filter(each -> !Objects.equals(ours.get(each), theirs.get(each)))
            .sorted()
            .toList());
  }

  /** Answers its second. */
  public void merge(C theirs, Reply<C> merged) {
    take(theirs);
    own.saved(theirs.tenant(), merged);
  }

  private void exchange(String node, Iterator<String> tenants, Reply<Boolean> done) {
    if (!tenants.hasNext()) {
      done.ok(true);
      return;
    }
    Reply<C> answered =
        done.after(
            merged -> {
              take(merged);
              exchange(node, tenants, done);
            });
    own.saved(
        tenants.next(),
        done.after(ours -> calls.ask(node, questions.merge().apply(ours), answered)));
  }

  private void take(C theirs) {
    C ours = own.of(theirs.tenant());
    C merged = ours.merge(theirs);
    if (!merged.equals(ours)) {
      save.accept(merged);
    }
  }
}
