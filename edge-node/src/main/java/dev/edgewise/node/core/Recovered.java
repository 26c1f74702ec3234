package dev.edgewise.node.core;

import dev.edgewise.node.home.JobRecord;
import dev.edgewise.node.protocol.Notes;
import dev.edgewise.node.worker.RunStore;
import java.util.List;

/** What a journal held when its node started. */
public record Recovered(
    List<JobRecord> unfinishedJobs, long highestKey, List<RunStore.StoredRun> runs, Notes notes) {}
