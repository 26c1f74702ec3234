package dev.edgewise.node.model.peer;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.api.JobState;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.GangPosition;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.model.run.RunLocation;
import dev.edgewise.node.model.run.Sizes;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a home and a worker tell each other about a run, which each message names first. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
public sealed interface PeerMessage {
  RunId run();

  /** Returns about how many bytes it takes, for the window of a session. */
  default long approximateBytes() {
    if (this instanceof Offer offer) {
      return Sizes.of(offer.assignment().spec());
    }
    return Sizes.PER_JOB + (this instanceof Finished end ? Sizes.of(end.outcome()) : 0);
  }

  /** From a home to a worker. */
  sealed interface ToWorker extends PeerMessage {}

  /**
   * From the owner of some runs to any node, ahead of all else that it says of them. That node then
   * reports again on all that it holds for the sender.
   */
  @JsonTypeName("Owns")
  record Owns(RunId run, List<Takeover> takeovers) implements PeerMessage {
    public Owns(List<Takeover> takeovers) {
      this(RunId.UNKNOWN, takeovers);
    }
  }

  /** From a worker to a home. */
  sealed interface ToHome extends PeerMessage {}

  /**
   * Asks a worker to run an attempt. It is repeated in each new session until the run has ended.
   *
   * @param serial rises with each dispatch by this home; {@link NodeLoad#lastOffers} echoes it
   * @param expectedMicros the home's forecast, for a worker that has none of its own
   * @param rival lets the worker decline; null if it must take the job
   * @param cloudOffer the id of the {@link CloudOffer} that it answers, if it is not for the node's
   *     own slots
   */
  @JsonTypeName("Offer")
  record Offer(
      Assignment assignment,
      long serial,
      long expectedMicros,
      @Nullable Rival rival,
      @Nullable String cloudOffer)
      implements ToWorker {
    @Override
    public RunId run() {
      return assignment.run();
    }
  }

  /**
   * What the job would cost elsewhere. It is never below the quote at which the worker was chosen.
   */
  record Rival(long cost) {}

  /**
   * Asks for a run back, to be answered by {@link Declined}. A job that has started goes on, as
   * does a gang that has devices.
   */
  @JsonTypeName("Withdraw")
  record Withdraw(RunId run) implements ToWorker {}

  /**
   * The home has durably finished with this run: the worker ends it if need be, and drops it. For a
   * gang's run, a node also stops the workers that it has of that gang.
   */
  @JsonTypeName("Forget")
  record Forget(RunId run) implements ToWorker {}

  /** The run has not ended. For display, and so that a home can disown a run it has replaced. */
  @JsonTypeName("Progress")
  record Progress(
      RunId run,
      JobState state,
      @Nullable Integer slot,
      @Nullable Instant startedAt,
      int preemptions)
      implements ToHome {
    /** Returns what is known of the run, were it to end now in this state. */
    public AttemptOutcome as(JobState end) {
      return new AttemptOutcome(
          end, null, null, null, slot, startedAt, null, preemptions, List.of(), null);
    }
  }

  /**
   * The run waits, and its worker sees a node where it would cost less.
   *
   * @param waitCost what its wait, and the wait that it causes, add to the weighted response time
   */
  @JsonTypeName("Movable")
  record Movable(RunId run, long waitCost) implements ToHome {}

  /** The run never started, and never will. */
  @JsonTypeName("Declined")
  record Declined(RunId run, BoardEntry worker) implements ToHome {}

  /** The run has ended. It is repeated in each new session until the home says to forget it. */
  @JsonTypeName("Finished")
  record Finished(RunId run, AttemptOutcome outcome) implements ToHome {}

  /**
   * A gang's worker has its slots and its inputs. Rank 0 also says where the others will reach it.
   */
  @JsonTypeName("Ready")
  record Ready(RunId run, GangPosition.@Nullable Rendezvous rendezvous) implements ToHome {}

  /** A gang has started, as these runs by rank. */
  @JsonTypeName("GangStarted")
  record GangStarted(RunId run, List<RunLocation> workers) implements ToHome {}

  /**
   * Stands in for a message that could not be decoded, so that those behind it arrive. Never sent.
   *
   * @param type the tag that it had
   * @param run {@link RunId#UNKNOWN} if that could not be read either
   */
  @JsonTypeName("Unreadable")
  record Unreadable(RunId run, String type) implements PeerMessage {}
}
