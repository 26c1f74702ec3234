package dev.edgewise.node.core.schedule;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.schedule.ScheduleQueries;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Finds the nodes that get a copy of a job for every node. On the loop. */
public final class MatchingNodes {
  /**
   * Both by name.
   *
   * @param unknown members of which nothing is known, and which did not answer
   */
  public record Found(List<String> nodes, List<String> unknown) {}

  private final Peers peers;
  private final PeerCalls calls;

  public MatchingNodes(Peers peers, PeerCalls calls) {
    this.peers = peers;
    this.calls = calls;
    calls.serveAtOnce(ScheduleQueries.GetProfile.class, query -> peers.self());
  }

  /**
   * One that is down counts, and its job waits for it. The answer may come from inside the call.
   */
  public void find(JobSpec job, Consumer<Found> answer) {
    JobSpec placed =
        JobRecord.forWorker(
            job, job.inputs().stream().filter(input -> input.job() == null).toList());
    Set<String> nodes = new TreeSet<>();
    Set<String> unknown = new TreeSet<>();
    List<String> members = peers.homes().stream().filter(node -> !isDraining(node)).toList();
    Reply.forAll(
        members,
        (node, done) ->
            findProfile(
                node,
                Reply.of(
                    profile -> done.ok(matches(profile, placed) && nodes.add(node)),
                    silent -> done.ok(unknown.add(node)))),
        Reply.always(() -> answer.accept(new Found(List.copyOf(nodes), List.copyOf(unknown)))));
  }

  private void findProfile(String node, Reply<NodeProfile> found) {
    peers
        .profileOf(node)
        .ifPresentOrElse(found::ok, () -> calls.ask(node, new ScheduleQueries.GetProfile(), found));
  }

  private boolean isDraining(String node) {
    // One that was only stopped says so too in its last entry, and is expected back.
    return peers
        .named(node)
        .filter(peer -> peer.isUp() && peer.entry().load().intake() == NodeLoad.Intake.DRAINING)
        .isPresent();
  }

  private boolean matches(NodeProfile node, JobSpec job) {
    return node.rental() == null
        && !(job.stay() == JobSpec.Stay.SITE && peers.isInOtherSite(node))
        && node.objection(job).isEmpty();
  }
}
