package dev.edgewise.node.core.function;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.function.Definition;
import dev.edgewise.node.model.function.FunctionQueries;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Has every node in reach get ready for a version, before it comes into force. */
final class Trials {
  private static final long POLL_MICROS = 100_000;

  /** Copies that take longer go on in the background. */
  private static final long COPY_MICROS = 10_000_000;

  /** What an instance may take for its image and inputs, before a deployment goes on without it. */
  private static final long STAGING_MICROS = 10 * 60_000_000L;

  private static final int MAX_REFUSALS = 3;

  private final Loop loop;
  private final Peers peers;
  private final PeerCalls calls;
  private final Instances instances;
  private final Uploads uploads;
  private final SiteShares shares;

  /** By the id of a version, whether its uploads are still on their way. */
  private final Map<String, Boolean> copying = new HashMap<>();

  Trials(
      Loop loop,
      Peers peers,
      PeerCalls calls,
      Instances instances,
      Uploads uploads,
      SiteShares shares) {
    this.loop = loop;
    this.peers = peers;
    this.calls = calls;
    this.instances = instances;
    this.uploads = uploads;
    this.shares = shares;
    calls.serveAtOnce(FunctionQueries.Prepare.class, this::prepare);
  }

  /** Gives the latest answer of each node that answered, by its name. */
  void run(Definition candidate, Consumer<Map<String, FunctionQueries.Trial>> done) {
    String self = peers.self().name();
    List<String> nodes =
        peers.homes().stream()
            .filter(
                node -> node.equals(self) || peers.isOtherSpeaking(FunctionQueries.PROTOCOL, node))
            .toList();
    Map<String, FunctionQueries.Trial> trials = new TreeMap<>();
    FunctionQueries.Prepare query =
        new FunctionQueries.Prepare(
            candidate, shares.suitsSelf(candidate) ? peers.self().site() : null);
    long began = loop.nowMicros();
    Reply.forAll(
        nodes,
        (node, each) ->
            poll(
                node,
                query,
                began,
                0,
                each.mapping(
                    (FunctionQueries.Trial trial) -> {
                      trials.put(node, trial);
                      return true;
                    })),
        Reply.always(() -> done.accept(trials)));
  }

  // Polled, since one long question would be waited for in vain if it were lost.
  private void poll(
      String node,
      FunctionQueries.Prepare query,
      long began,
      int refusals,
      Reply<FunctionQueries.Trial> last) {
    calls.ask(
        node,
        query,
        Reply.of(
            trial -> {
              long patience =
                  switch (trial.step()) {
                    case COPYING -> COPY_MICROS;
                    case STARTING ->
                        STAGING_MICROS
                            + Durations.toMicros(query.candidate().spec().startTimeout());
                    case DONE -> 0;
                  };
              if (loop.nowMicros() - began < patience) {
                loop.after(POLL_MICROS, () -> poll(node, query, began, 0, last));
              } else {
                last.ok(trial);
              }
            },
            refusal -> {
              if (refusal.isRetryable() && !peers.isDown(node) && refusals < MAX_REFUSALS) {
                loop.after(POLL_MICROS, () -> poll(node, query, began, refusals + 1, last));
              } else {
                last.refuse(refusal);
              }
            }));
  }

  private FunctionQueries.Trial prepare(FunctionQueries.Prepare query) {
    Definition candidate = query.candidate();
    NodeProfile self = peers.self();
    if (self.rental() == null && copying.putIfAbsent(candidate.id(), true) == null) {
      uploads.fetch(
          candidate,
          Reply.always(
              () -> {
                copying.put(candidate.id(), false);
                loop.after(COPY_MICROS, () -> copying.remove(candidate.id()));
              }));
    }
    FunctionQueries.Trial trial =
        instances.tryOut(
            candidate,
            self.site().equals(query.coveredSite()),
            self.name().equals(candidate.deployedBy()));
    return trial.step() == FunctionQueries.Step.DONE && copying.getOrDefault(candidate.id(), false)
        ? new FunctionQueries.Trial(
            FunctionQueries.Step.COPYING,
            trial.site(),
            trial.cost(),
            trial.fault(),
            trial.objection())
        : trial;
  }
}
