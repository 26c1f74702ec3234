package dev.edgewise.node.core.home;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.port.Custody;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.Journalling;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Shows a home's jobs to users. */
record JobViews(String home, Custody custody) {
  static final String PARKED = "its home cannot tell whether its standby has taken it over";

  Job of(JobRecord job, PeerMessage.@Nullable Progress progress) {
    return job.toJob(home, copiesOf(job), progress);
  }

  Job of(JobRecord job, JobState state, @Nullable String reason, Map<String, Long> tasks) {
    return job.toJob(home, copiesOf(job), state, reason, tasks);
  }

  static Job withCopies(Job job, int copies) {
    return new Job(
        job.spec(),
        job.tenant(),
        job.home(),
        job.state(),
        job.node(),
        job.slot(),
        job.attempt(),
        job.exitCode(),
        job.result(),
        job.reason(),
        job.submittedAt(),
        job.startedAt(),
        job.finishedAt(),
        job.runTime(),
        job.preemptions(),
        job.produced(),
        job.workerNodes(),
        job.tier(),
        job.cpuTime(),
        job.peakMemory(),
        job.tasks(),
        job.rerunAs(),
        copies);
  }

  private int copiesOf(JobRecord job) {
    return Journalling.isWaived(job.spec()) ? 1 : custody.copiesOf(job.key());
  }
}
