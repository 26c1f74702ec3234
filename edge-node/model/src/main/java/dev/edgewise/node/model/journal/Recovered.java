package dev.edgewise.node.model.journal;

import dev.edgewise.node.model.job.JobRecord;
import java.time.Duration;
import java.util.List;
import java.util.function.LongFunction;

/**
 * What a journal held when its node started.
 *
 * @param ages by key, the time from each unfinished job's submission to the moment of asking
 * @param runs those that their homes have yet to release; with no outcome if the node stopped
 *     meanwhile
 */
public record Recovered(
    List<JobRecord> unfinishedJobs,
    LongFunction<Duration> ages,
    long highestKey,
    List<JournalRecord.PutRun> runs,
    Notes notes) {}
