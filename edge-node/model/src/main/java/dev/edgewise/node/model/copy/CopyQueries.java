package dev.edgewise.node.model.copy;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.api.JobState;
import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.peer.Member;
import dev.edgewise.node.model.peer.Query;
import dev.edgewise.node.model.peer.Takeover;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The questions about copies and takeovers. */
public interface CopyQueries {
  /** The first protocol that has them. */
  int PROTOCOL = 5;

  /** How long a home waits for its standby to fetch files, before it asks again. */
  Duration FETCH_TIME = Duration.ofSeconds(30);

  /**
   * From a home to its standby, which answers once the rows and files are on its disk. The next
   * batch follows only then. It is refused with 409 if the standby no longer follows this copy.
   *
   * @param incarnation the standby's, so that a restart cannot make a late repeat look new
   * @param sequence counts from 0, which begins the copy
   * @param resumes whether it goes on with the rows of the batch before
   * @param isWhole false if the rows must wait for the next batch, to be written together
   * @param term given when the copy is complete, and whenever its term changes
   */
  @JsonTypeName("CopyBatch")
  record Batch(
      Member home,
      long copy,
      long incarnation,
      long sequence,
      boolean resumes,
      boolean isWhole,
      List<CopyRow> rows,
      List<StoredFile> files,
      @Nullable Term term)
      implements Query<Boolean> {
    @Override
    public Duration hold() {
      return FETCH_TIME;
    }
  }

  /** To a standby, ahead of the records that name the files, so that those need not wait. */
  @JsonTypeName("CopyFiles")
  record Files(String home, List<StoredFile> files) implements Query<Boolean> {
    @Override
    public Duration hold() {
      return FETCH_TIME;
    }
  }

  /**
   * To a standby, which answers once it has the values of the tenant's secrets that the home keeps.
   */
  @JsonTypeName("CopySecrets")
  record Secrets(String home, String tenant) implements Query<Boolean> {}

  /**
   * To a standby, which promises not to take over by itself. It is refused with 409 if it is too
   * late.
   */
  @JsonTypeName("DismissStandby")
  record Dismiss(Member home, Member standby, long copy) implements Query<Boolean> {}

  /** To a standby, from a home that stops in good order and should soon be back. */
  @JsonTypeName("HomeStops")
  record Stopping(Member home) implements Query<Boolean> {}

  /** To a home: whether this copy may still be the best that there is. */
  @JsonTypeName("NeedsCopy")
  record NeedsCopy(Member home, long copy, boolean isComplete) implements Query<Boolean> {}

  /** To a witness. */
  @JsonTypeName("SeesMember")
  record Sees(Member member) implements Query<Boolean> {}

  /** Between the voters of a term. One that knows the verdict answers with it. */
  @JsonTypeName("Ballot")
  record Ballot(Term term, Member from, Member to, RaftMessage message) implements Query<Known> {}

  /** A verdict, if there is one yet. */
  record Known(@Nullable Verdict verdict) {}

  /** To the other voters, from the first that learns the verdict. */
  @JsonTypeName("Decided")
  record Decided(Term term, Verdict verdict) implements Query<Boolean> {}

  /** To any node: what it has of the jobs of the homes of that name. */
  @JsonTypeName("SurveyCopies")
  record Survey(String home) implements Query<Holdings> {}

  /** The complete copies that a node holds, and the takeovers that it knows of. */
  record Holdings(List<Held> copies, List<Takeover> takeovers) {}

  /** A complete copy. */
  record Held(Member home, long copy, boolean beingTakenOver) {}

  /** At an operator's word, to the node with the newest copy. */
  @JsonTypeName("ForceTakeover")
  record Force(Member home, long copy) implements Query<Takeover> {
    @Override
    public Duration hold() {
      return Duration.ofMinutes(2);
    }
  }

  /** At an operator's word, to every home. The answer says whether it was waiting for that node. */
  @JsonTypeName("GoOnWithout")
  record GoOnWithout(String node) implements Query<Boolean> {}

  /** From a home that has returned to its successor, with jobs that had ended at that home. */
  @JsonTypeName("CompareEndings")
  record Compare(String home, List<Ending> jobs) implements Query<Kept> {}

  /** How a job ended, through how many homes it had passed before, and what has run it again. */
  record Ending(
      long key,
      String tenant,
      String id,
      Instant submittedAt,
      JobState state,
      int formerHomes,
      @Nullable String rerunAs) {}

  /** The keys of the jobs that the successor has too. */
  record Kept(List<Long> keys) {}
}
