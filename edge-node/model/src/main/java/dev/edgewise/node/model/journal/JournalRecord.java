package dev.edgewise.node.model.journal;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One write to a node's journal. Applying the same records in order gives the same journal. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
public sealed interface JournalRecord {
  /** This home has accepted a job, or adopted an unfinished one. */
  @JsonTypeName("AddJob")
  record AddJob(JobRecord job, PlacementDecision decision) implements JournalRecord {}

  /** A job has moved on. Without a decision, the earlier one stays. */
  @JsonTypeName("UpdateJob")
  record UpdateJob(long key, JobHistory history, @Nullable PlacementDecision decision)
      implements JournalRecord {}

  /** This home takes the finished jobs of a draining one. */
  @JsonTypeName("AdoptJobs")
  record AdoptJobs(String from, List<JobRecord> jobs) implements JournalRecord {}

  /** Records of which a crash keeps all or none. */
  @JsonTypeName("Together")
  record Together(List<JournalRecord> records) implements JournalRecord {}

  /** This worker is about to start a run, or with an outcome has seen it end. */
  @JsonTypeName("PutRun")
  record PutRun(RunId run, @Nullable AttemptOutcome outcome) implements JournalRecord {}

  /** A run's home has finished with it. */
  @JsonTypeName("EraseRun")
  record EraseRun(RunId run) implements JournalRecord {}

  /** Sets one value of a {@link Topic}. */
  @JsonTypeName("PutNote")
  record PutNote(String topic, String name, JsonNode value) implements JournalRecord {}

  @JsonTypeName("EraseNote")
  record EraseNote(String topic, String name) implements JournalRecord {}

  /** Changes a copy that this node holds as a standby. It numbers those itself. */
  @JsonTypeName("WriteCopy")
  record WriteCopy(long number, List<CopyRow> rows) implements JournalRecord {}

  /** Erases a copy's rows up to a key. */
  @JsonTypeName("EraseCopy")
  record EraseCopy(long number, long lastKey) implements JournalRecord {}

  /** Returns a record with those that must be durable along with it, if there are any. */
  static JournalRecord with(JournalRecord record, List<JournalRecord> others) {
    return others.isEmpty()
        ? record
        : new Together(Stream.concat(Stream.of(record), others.stream()).toList());
  }
}
