package dev.edgewise.node.core.copies;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.copy.CopyQueries;
import dev.edgewise.node.model.peer.Takeover;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Carries out an operator's word that a node is dead, from whichever node is given it. */
public final class TakeoverOrders {
  private final Peers peers;
  private final PeerCalls calls;
  private final Surveys surveys;
  private final RunOwners owners;

  TakeoverOrders(Peers peers, PeerCalls calls, Surveys surveys, RunOwners owners) {
    this.peers = peers;
    this.calls = calls;
    this.surveys = surveys;
    this.owners = owners;
  }

  /** Has the newest copy of its jobs taken over, and the homes that it stood by for go on. */
  public void order(String node, Reply<Admin.TakeoverReport> reply) {
    surveys.ask(
        node,
        found -> {
          // A node that is back with a new disk is up, and the member that it was is dead.
          List<Surveys.Found> copies =
              found.copies().stream()
                  .map(copy -> copy.held().home())
                  .distinct()
                  .filter(home -> !peers.isUp(home))
                  .flatMap(home -> found.newest(home).stream())
                  .toList();
          List<Takeover> done = new ArrayList<>();
          Reply<Boolean> each =
              reply
                  .<Boolean>after(all -> release(node, done, found.silent(), reply))
                  .afterAll(copies.size() + 1, true);
          for (Surveys.Found copy : copies) {
            calls.ask(
                copy.holder(),
                new CopyQueries.Force(copy.held().home(), copy.held().copy()),
                each.mapping(done::add));
          }
          each.ok(true);
        });
  }

  /**
   * It comes second, since the dead node may have had these homes' jobs, which its successor now
   * has.
   */
  private void release(
      String node, List<Takeover> done, List<String> silent, Reply<Admin.TakeoverReport> reply) {
    List<String> homes = surveys.asked();
    List<String> resumed = new ArrayList<>();
    Reply<Boolean> each =
        reply
            .<Boolean>after(all -> report(node, done, resumed, silent, reply))
            .afterAll(homes.size(), true);
    for (String home : homes) {
      calls.ask(
          home,
          new CopyQueries.GoOnWithout(node),
          Reply.of(waited -> each.ok(waited && resumed.add(home)), away -> each.ok(false)));
    }
  }

  private void report(
      String node,
      List<Takeover> done,
      List<String> resumed,
      List<String> silent,
      Reply<Admin.TakeoverReport> reply) {
    boolean isUp = peers.memberUp(node).isPresent();
    Optional<Takeover> takeover =
        Stream.concat(
                done.stream(), owners.of(node).stream().filter(known -> !known.homeReturned()))
            .max(Comparator.comparingLong(Takeover::copy));
    List<String> others = silent.stream().filter(other -> !other.equals(node)).toList();
    if (takeover.isPresent() || !resumed.isEmpty()) {
      reply.ok(
          new Admin.TakeoverReport(
              node,
              takeover.map(taken -> taken.owner().name()).orElse(null),
              resumed,
              others,
              risks(node, takeover, resumed, others)));
    } else if (isUp) {
      reply.refuse(
          new EdgewiseException(
              409, node + " is up, so it cannot be taken over. To move its jobs, drain it"));
    } else {
      reply.refuse(
          new EdgewiseException(
              others.isEmpty() ? 404 : 503,
              "no node in reach holds a copy of %s's jobs%s"
                  .formatted(
                      node,
                      others.isEmpty()
                          ? ""
                          : ", and there is no answer from " + String.join(", ", others))));
    }
  }

  private static List<String> risks(
      String node, Optional<Takeover> takeover, List<String> resumed, List<String> silent) {
    List<String> risks = new ArrayList<>();
    if (takeover.filter(Takeover::stale).isPresent()) {
      risks.add(
          "No majority vouches for the copy, so it may be behind. Jobs that %s accepted since are missing until it returns, and jobs that it has ended since may end differently."
              .formatted(node));
      risks.add(
          "An attempt that no other node holds counts as lost. A job with a retry left starts again; any other ends as lost, for 'edgewise rerun'.");
      risks.add(
          "If %s is only cut off, it goes on with the same jobs until it hears of this."
              .formatted(node));
      if (!silent.isEmpty()) {
        risks.add(
            "A newer copy may be at "
                + String.join(" or ", silent)
                + ", and could be taken over too.");
      }
    }
    if (!resumed.isEmpty()) {
      risks.add(
          "If %s is only cut off, it may have taken over the jobs of %s, which then run twice."
              .formatted(node, String.join(" and ", resumed)));
    }
    return risks;
  }
}
