package dev.edgewise.node.core.copies;

import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.copy.CopyQueries;
import dev.edgewise.node.model.peer.Member;
import dev.edgewise.node.model.peer.Takeover;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Asks all nodes what they have of a home's jobs, and answers such questions. */
final class Surveys {
  /** A complete copy, and the node that holds it. */
  record Found(String holder, CopyQueries.Held held) {}

  /** The copies that no takeover has overtaken, and the nodes that did not answer. */
  record Result(List<Found> copies, List<String> silent) {
    /**
     * Returns the copy to take over: the one that is being taken over already, or else the newest.
     */
    Optional<Found> newest(Member home) {
      return copies.stream()
          .filter(copy -> copy.held().home().equals(home))
          .max(
              Comparator.comparing((Found copy) -> copy.held().beingTakenOver())
                  .thenComparingLong(copy -> copy.held().copy()));
    }

    boolean isNewest(Member home, long copy) {
      return newest(home).filter(found -> found.held().copy() == copy).isPresent();
    }
  }

  private final Peers peers;
  private final PeerCalls calls;
  private final HeldCopies held;
  private final RunOwners owners;
  private final Consumer<List<Takeover>> learn;

  /** The consumer hears of the takeovers that other nodes know. */
  Surveys(
      Peers peers,
      PeerCalls calls,
      HeldCopies held,
      RunOwners owners,
      Consumer<List<Takeover>> learn) {
    this.peers = peers;
    this.calls = calls;
    this.held = held;
    this.owners = owners;
    this.learn = learn;
    calls.serveAtOnce(CopyQueries.Survey.class, this::answer);
  }

  /** Returns the nodes that could hold a copy. */
  List<String> asked() {
    return peers.homes().stream()
        .filter(node -> !peers.isOlderThan(CopyQueries.PROTOCOL, node))
        .toList();
  }

  void ask(String home, Consumer<Result> result) {
    List<String> nodes = asked();
    List<Found> copies = new ArrayList<>();
    List<String> silent = new ArrayList<>();
    Reply<Boolean> each =
        Reply.<Boolean>of(
                all ->
                    result.accept(
                        new Result(copies.stream().filter(this::isCurrent).toList(), silent)),
                never -> {})
            .afterAll(nodes.size(), true);
    for (String node : nodes) {
      calls.ask(
          node,
          new CopyQueries.Survey(home),
          Reply.of(
              holdings -> {
                holdings.copies().forEach(copy -> copies.add(new Found(node, copy)));
                learn.accept(holdings.takeovers());
                each.ok(true);
              },
              refusal -> each.ok(silent.add(node))));
    }
  }

  private boolean isCurrent(Found copy) {
    return held.takeoversOf(copy.held().home())
        .noneMatch(takeover -> takeover.copy() >= copy.held().copy());
  }

  private CopyQueries.Holdings answer(CopyQueries.Survey survey) {
    return new CopyQueries.Holdings(
        held.all().stream()
            .filter(copy -> copy.isComplete() && copy.home().name().equals(survey.home()))
            .map(
                copy ->
                    new CopyQueries.Held(
                        copy.home(), copy.saved.copy(), copy.state() == HeldCopy.State.TAKING))
            .toList(),
        owners.of(survey.home()));
  }
}
