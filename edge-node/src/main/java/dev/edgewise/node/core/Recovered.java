package dev.edgewise.node.core;

import dev.edgewise.node.home.JobRecord;
import dev.edgewise.node.protocol.Notes;
import dev.edgewise.node.worker.RunStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * What a journal held when its node started.
 *
 * @param ages by key, the time since each unfinished job was submitted
 */
public record Recovered(
    List<JobRecord> unfinishedJobs,
    Map<Long, Duration> ages,
    long highestKey,
    List<RunStore.StoredRun> runs,
    Notes notes) {}
