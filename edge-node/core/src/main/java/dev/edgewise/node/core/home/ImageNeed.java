package dev.edgewise.node.core.home;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.ImageStock;
import java.util.List;
import java.util.Optional;

/**
 * A job's image, and what the known nodes say of it.
 *
 * @param bytes its size, if a node holds it
 * @param obtainable whether a node that suits the job holds it or may pull it
 */
record ImageNeed(ImageName name, Optional<Long> bytes, boolean obtainable) {
  static Optional<ImageNeed> of(JobSpec job, List<NodeView> known) {
    return Optional.ofNullable(job.image())
        .map(ImageName::parse)
        .map(
            name ->
                new ImageNeed(
                    name,
                    known.stream()
                        .flatMap(node -> node.images().bytesOf(name).stream())
                        .findFirst(),
                    known.stream()
                        .anyMatch(
                            node -> node.canGet(name) && node.profile().objection(job).isEmpty())));
  }

  /**
   * Where no node is known to get it, any may try. It may have been built a moment ago, and
   * otherwise the job should fail and not wait.
   */
  Optional<String> objection(NodeView node) {
    return obtainable && !node.canGet(name)
        ? Optional.of("lacks the image, and may not pull it (images.registries)")
        : Optional.empty();
  }

  Optional<String> objection(CloudOffer offer) {
    return offer.machine().containment().mayPull(name)
        ? Optional.empty()
        : Optional.of("may not pull the image (the coordinator's images.registries)");
  }

  long pullMicros(ImageStock stock) {
    return stock.pullMicros(name, bytes);
  }
}
