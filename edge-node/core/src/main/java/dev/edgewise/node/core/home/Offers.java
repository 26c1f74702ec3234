package dev.edgewise.node.core.home;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.CallTerms;
import dev.edgewise.node.model.run.GangPosition;
import dev.edgewise.node.model.run.RunLocation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Describes a home's dispatched jobs to their workers. */
final class Offers {
  private final Placer placer;
  private final JobFiles files;

  Offers(Placer placer, JobFiles files) {
    this.placer = placer;
    this.files = files;
  }

  PeerMessage.Offer offer(
      OpenJob job,
      Stage.Dispatched out,
      long serial,
      long expectedMicros,
      PeerMessage.@Nullable Rival rival) {
    return new PeerMessage.Offer(
        assignment(job, out, rival != null), serial, expectedMicros, rival, out.cloudOffer());
  }

  Assignment assignment(OpenJob job, Stage.Dispatched out, boolean hasAlternative) {
    JobRecord record = job.placing();
    JobSpec placed = placer.confined(placer.placedSpec(record));
    boolean gangOfOne = record.spec().workers() != null && !job.isWithController();
    return new Assignment(
        out.run(),
        record.tenant(),
        placed,
        record.history().attempt(),
        gangOfOne
            ? GangPosition.alone(new RunLocation(out.node(), out.run()), List.of(), null)
            : null,
        record.spec().function() == null
            ? null
            : new CallTerms(
                placer.latestVersion(record).orElse(null),
                job.dropAtMicros(),
                hasAlternative,
                record.history().declines()),
        files.nearby(record.tenant(), placed, out.node()),
        null);
  }
}
