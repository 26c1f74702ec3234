package dev.edgewise.node.protocol;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.edgewise.api.JobState;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a home and a worker tell each other about a run. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "is")
@JsonSubTypes({
  @JsonSubTypes.Type(PeerMessage.Offer.class),
  @JsonSubTypes.Type(PeerMessage.Withdraw.class),
  @JsonSubTypes.Type(PeerMessage.Forget.class),
  @JsonSubTypes.Type(PeerMessage.Progress.class),
  @JsonSubTypes.Type(PeerMessage.Declined.class),
  @JsonSubTypes.Type(PeerMessage.Ready.class),
  @JsonSubTypes.Type(PeerMessage.Seated.class),
  @JsonSubTypes.Type(PeerMessage.Finished.class)
})
public sealed interface PeerMessage {
  RunId run();

  /** From a home to a worker. */
  sealed interface ToWorker extends PeerMessage {}

  /** From a worker to a home. */
  sealed interface ToHome extends PeerMessage {}

  /**
   * Asks a worker to run an attempt. It is repeated in each new session until the run has ended.
   *
   * @param serial rises with each dispatch by this home; {@link NodeLoad#lastOffers} echoes it
   * @param expectedMicros the home's forecast, for a worker that has none of its own
   * @param rival lets the worker decline; null if it must take the job
   * @param tender the id of the {@link Tender} that it answers, if it is not for the node's own
   *     slots
   */
  record Offer(
      Order order, long serial, long expectedMicros, @Nullable Rival rival, @Nullable String tender)
      implements ToWorker {
    @Override
    public RunId run() {
      return order.run();
    }
  }

  /** The best quote of any other node, or the one that the worker was chosen at if that is more. */
  record Rival(long cost) {}

  /** Asks a marshal to decline a gang after all. One that has devices by now goes on. */
  record Withdraw(RunId run) implements ToWorker {}

  /**
   * The home has durably finished with this run: the worker ends it if need be, and drops it. For a
   * gang's run, a node also stops the workers that it has of that gang.
   */
  record Forget(RunId run) implements ToWorker {}

  /** The run has not ended. For display, and so that a home can disown a run it has replaced. */
  record Progress(
      RunId run,
      JobState state,
      @Nullable Integer slot,
      @Nullable Instant startedAt,
      int preemptions)
      implements ToHome {}

  /** The run never started, and the worker no longer holds it. */
  record Declined(RunId run, BoardEntry worker) implements ToHome {}

  /** The run has ended. It is repeated in each new session until the home says to forget it. */
  record Finished(RunId run, Outcome outcome) implements ToHome {}

  /**
   * A gang's worker has its slots and its inputs. Rank 0 also says where the others will reach it.
   */
  record Ready(RunId run, Seat.@Nullable Rendezvous rendezvous) implements ToHome {}

  /** A gang has started, as these runs by rank. */
  record Seated(RunId run, List<RunAt> workers) implements ToHome {}

  /**
   * Stands in for a message that could not be decoded, so that those behind it arrive. Never sent.
   *
   * @param type the tag that it had
   * @param run {@link RunId#UNKNOWN} if that could not be read either
   */
  record Unreadable(String type, RunId run) implements PeerMessage {}
}
