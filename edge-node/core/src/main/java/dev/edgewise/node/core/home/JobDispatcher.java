package dev.edgewise.node.core.home;

import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.port.Custody;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.PeerSender;
import dev.edgewise.node.model.copy.CopyQueries;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.Journalling;
import dev.edgewise.node.model.run.RunId;
import java.time.Instant;
import java.util.Optional;

/** Finds a worker for each job that is due, journals the dispatch, and sends the offer. */
final class JobDispatcher {
  /*
   * An offer goes out after its dispatch is durable, so a restart knows every worker that may hold the
   * job. The one exception is an offer to this node's own worker, which must count in the very next
   * quote. It is safe because that worker's start record queues behind the dispatch in the same journal.
   */

  /** What a dispatcher is built from. The name is that of its home. */
  record Parts(
      String name,
      Loop loop,
      PeerSender sender,
      Placer placer,
      JobFiles files,
      Custody custody,
      KeySequence keys,
      DispatchIndex dispatches,
      OpenJobs jobs,
      JobWrites writes,
      HandoverRules handoverRules) {}

  /** Journals a job as it has just been decided: as a new job, a task or an update. */
  interface Write {
    /** The callback never runs if the journal refuses a new job. */
    void append(PlacementDecision decision, Runnable durable);
  }

  private final String name;
  private final Loop loop;
  private final PeerSender sender;
  private final Placer placer;
  private final Custody custody;
  private final KeySequence keys;
  private final DispatchIndex dispatches;
  private final OpenJobs jobs;
  private final JobWrites writes;
  private final HandoverRules handoverRules;
  private final Offers offers;
  private final UnplacedJobs unplaced;

  JobDispatcher(Parts parts) {
    this.name = parts.name();
    this.loop = parts.loop();
    this.sender = parts.sender();
    this.placer = parts.placer();
    this.custody = parts.custody();
    this.keys = parts.keys();
    this.dispatches = parts.dispatches();
    this.jobs = parts.jobs();
    this.writes = parts.writes();
    this.handoverRules = parts.handoverRules();
    this.offers = new Offers(placer, parts.files());
    this.unplaced =
        new UnplacedJobs(
            loop,
            job -> handoverRules.heirOf(job).isPresent() || placer.canPlace(job.decided()),
            this::place);
  }

  /** Places a waiting job at once. If no node can take it, it is journalled with the reason. */
  void dispatch(OpenJob job, Write write) {
    dispatch(job, placer.place(job.placing()), write);
  }

  /** Has a waiting job placed as soon as the loop has time. */
  void placeSoon(OpenJob job) {
    unplaced.placeSoon(job);
  }

  /** Has a waiting job placed after its back-off or, if it has none, at the next look. */
  void dispatchWhenDue(OpenJob job, Stage.Waiting waiting) {
    Instant due = waiting.notBefore();
    if (due == null) {
      unplaced.hold(job);
      return;
    }
    loop.after(
        BackOff.microsUntil(due, loop.wallTime()),
        () -> {
          if (job.stage().equals(waiting)) {
            unplaced.placeSoon(job);
          }
        });
  }

  /** Repeats an offer, to a worker that may have lost it. */
  void offerAgain(DispatchedJob dispatch) {
    String worker = dispatch.out().node();
    long expectedMicros = placer.expectedMicros(dispatch.job().decided().spec(), worker);
    sender.send(
        worker, offers.offer(dispatch.job(), dispatch.out(), keys.next(), expectedMicros, null));
  }

  /** Returns the job as its worker knows it, for quoting a move. */
  Assignment assignmentOf(DispatchedJob dispatch) {
    return offers.assignment(dispatch.job(), dispatch.out(), false);
  }

  /** Takes the job off the lists of its stage. The result tells its worker, if any, to let go. */
  Runnable leaveStage(OpenJob job) {
    unplaced.remove(job);
    if (job.stage() instanceof Stage.Dispatched out) {
      dispatches.remove(out.node(), job);
      return () -> sender.send(out.node(), new PeerMessage.Forget(out.run()));
    }
    return () -> {};
  }

  boolean hasUnplaced() {
    return !unplaced.isEmpty();
  }

  boolean isUnplaced(OpenJob job) {
    return unplaced.contains(job);
  }

  /** Places those of the unplaced jobs that a node or an heir could take by now. */
  void checkUnplaced() {
    unplaced.checkAll();
  }

  /** Call it about once a second. */
  void tick() {
    unplaced.tick();
  }

  private void place(OpenJob job) {
    Optional<String> heir = handoverRules.heirOf(job);
    if (heir.isPresent()) {
      unplaced.remove(job);
      job.decide(job.decided().history().leave(heir.get()));
      writes.update(job, null, () -> jobs.addLeaving(job));
      return;
    }
    Placer.Placement placement = placer.place(job.placing());
    // A job that stays unplaced is written again only if its reason has changed. While the disk is
    // behind, that can wait for the next try.
    if (!(placement instanceof Placer.Unplaced nowhere)
        || (!job.awaitsDisk() && !job.stage().equals(new Stage.Waiting(nowhere.reason(), null)))) {
      dispatch(job, placement, (decision, durable) -> writes.update(job, decision, durable));
    }
  }

  private void dispatch(OpenJob job, Placer.Placement placement, Write write) {
    JobRecord record = job.decided();
    if (placement instanceof Placer.Unplaced nowhere) {
      job.decide(record.history().hold(nowhere.reason()));
      unplaced.hold(job);
      write.append(nowhere.decision(), () -> {});
    } else if (placement instanceof Placer.Placed placed) {
      unplaced.remove(job);
      NodeProfile worker = placed.server().profile();
      boolean gangOfOne = placed.bid() != null && record.spec().workers() != null;
      job.decide(
          record
              .history()
              .dispatch(nextRun(record, worker), worker, placed.cloudOffer(), gangOfOne));
      dispatches.add(worker.name(), job);
      if (placed.server() instanceof Peer peer) {
        offerToPeer(job, peer, placed, write);
      } else {
        offerToOwnNode(job, placed, write);
      }
    }
  }

  private void offerToPeer(OpenJob job, Peer peer, Placer.Placed placed, Write write) {
    Stage.Dispatched out = (Stage.Dispatched) job.stage();
    long serial = keys.next();
    JobQuotes.NodeBid bid = placed.bid();
    if (bid != null && placed.cloudOffer() != null) {
      peer.noteCloudOffer(
          placed
              .cloudOffer()
              .after(job.decided().tenant(), bid.slots().get(0), placed.work(), bid.load().cpus()));
    } else if (bid != null) {
      peer.noteDispatch(serial, bid.slots(), bid.load());
    }
    write.append(
        placed.decision(),
        () -> {
          if (job.isCurrent(out.run()) && !dispatches.hasNewDisk(new DispatchedJob(job, out))) {
            sender.send(out.node(), offers.offer(job, out, serial, placed.work(), placed.rival()));
          }
        });
  }

  private void offerToOwnNode(OpenJob job, Placer.Placed placed, Write write) {
    Stage.Dispatched out = (Stage.Dispatched) job.stage();
    // The offer names no rival. This node's own quote was exact, so it has no reason to decline.
    PeerMessage.Offer offer =
        new PeerMessage.Offer(
            offers.assignment(job, out, placed.rival() != null),
            keys.next(),
            placed.work(),
            null,
            out.cloudOffer());
    // The standby hears of the worker's starts, but not of a gang controller's or a broker's. So
    // those two get their offers only once the standby has the dispatch.
    boolean waits = custody.writesWait() && (out.cloudOffer() != null || job.isWithController());
    write.append(
        placed.decision(),
        () -> {
          if (waits && job.isCurrent(out.run())) {
            sender.send(name, offer);
          }
        });
    if (!waits) {
      sender.send(name, offer);
    }
  }

  /**
   * A run gets an owner epoch only if a successor could take it over. A worker of an older release
   * would drop the epoch, and a call that is not journalled is never taken over.
   */
  private RunId nextRun(JobRecord job, NodeProfile worker) {
    boolean mayPassOn =
        worker.protocol().version() >= CopyQueries.PROTOCOL && !Journalling.isWaived(job.spec());
    return new RunId(
        name, job.key(), job.history().dispatches() + 1, mayPassOn ? custody.epoch() : 0);
  }
}
