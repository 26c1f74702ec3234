package dev.edgewise.node.core;

import dev.edgewise.node.home.JobRecord;
import dev.edgewise.node.protocol.Notes;
import dev.edgewise.node.worker.RunStore;
import java.time.Duration;
import java.util.List;
import java.util.function.LongFunction;

/**
 * What a journal held when its node started.
 *
 * @param ages by key, the time from each unfinished job's submission to the moment of asking
 */
public record Recovered(
    List<JobRecord> unfinishedJobs,
    LongFunction<Duration> ages,
    long highestKey,
    List<RunStore.StoredRun> runs,
    Notes notes) {}
